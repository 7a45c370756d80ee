import { IconBox } from "@tabler/icons-react";
import { lazy } from "react";
import type { Feature } from "~/app/feature";

export default {
  routes: [{ path: "/services", component: lazy(() => import("./ServicesPage")) }],
  navigation: [{ label: "Services", to: "/services", icon: IconBox, section: "Fleet", order: 20 }],
} satisfies Feature;
