import { IconBox } from "@tabler/icons-react";
import type { Feature } from "~/app/feature";
import { lazy } from "~/lib/lazy";

export default {
  routes: [{ path: "/services", component: lazy(() => import("./ServicesPage")) }],
  navigation: [{ label: "Services", to: "/services", icon: IconBox, section: "Fleet", order: 20 }],
} satisfies Feature;
