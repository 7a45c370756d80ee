import { IconBell } from "@tabler/icons-react";
import type { Feature } from "~/app/feature";
import { lazy } from "~/lib/lazy";

export default {
  routes: [{ path: "/alerts", component: lazy(() => import("./AlertsPage")) }],
  navigation: [{ label: "Alerts", to: "/alerts", icon: IconBell, section: "Fleet", order: 60 }],
} satisfies Feature;
