import { IconBox } from "@tabler/icons-react";
import { lazy } from "~/lib/lazy";
import type { Feature } from "~/ui/feature";
import { prefetch } from "./queries";

export default {
  routes: [{ path: "/services", component: lazy(() => import("./ServicesPage")), prefetch }],
  navigation: [{ label: "Services", to: "/services", icon: IconBox, section: "Fleet", order: 20 }],
  slots: { environmentServices: [{ order: 10, component: lazy(() => import("./EnvironmentServices")) }] },
} satisfies Feature;
