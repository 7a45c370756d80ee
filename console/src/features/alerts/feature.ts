import { IconBell } from "@tabler/icons-react";
import { lazy } from "~/lib/lazy";
import type { Feature } from "~/ui/feature";

export default {
  routes: [{ path: "/alerts", component: lazy(() => import("./AlertsPage")) }],
  navigation: [{ label: "Alerts", to: "/alerts", icon: IconBell, section: "Fleet", order: 60 }],
} satisfies Feature;
