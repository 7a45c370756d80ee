import { IconBox } from "@tabler/icons-react";
import type { Feature } from "~/app/feature";
import { lazy } from "~/lib/lazy";
import { prefetch } from "./queries";

export default {
  routes: [{ path: "/services", component: lazy(() => import("./ServicesPage")), prefetch }],
  navigation: [{ label: "Services", to: "/services", icon: IconBox, section: "Fleet", order: 20 }],
} satisfies Feature;
