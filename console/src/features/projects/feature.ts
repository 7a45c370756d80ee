import { IconStack2 } from "@tabler/icons-react";
import type { Feature } from "~/app/feature";
import { lazy } from "~/lib/lazy";

export default {
  routes: [
    { path: "/environments", component: lazy(() => import("./ProjectsPage")) },
    { path: "/environments/$id", component: lazy(() => import("./EnvironmentPage")) },
  ],
  navigation: [{ label: "Environments", to: "/environments", icon: IconStack2, section: "Fleet", order: 30 }],
} satisfies Feature;
