import { IconStack2 } from "@tabler/icons-react";
import { lazy } from "~/lib/lazy";
import type { Feature } from "~/ui/feature";

export default {
  routes: [
    { path: "/environments", component: lazy(() => import("./ProjectsPage")) },
    { path: "/environments/$id", component: lazy(() => import("./EnvironmentPage")) },
  ],
  navigation: [{ label: "Environments", to: "/environments", icon: IconStack2, section: "Fleet", order: 30 }],
} satisfies Feature;
