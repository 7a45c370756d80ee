import { IconHexagons } from "@tabler/icons-react";
import { lazy } from "~/lib/lazy";
import type { Feature } from "~/ui/feature";

export default {
  routes: [
    { path: "/clusters", component: lazy(() => import("./ClustersPage")) },
    { path: "/clusters/$name", component: lazy(() => import("./ClusterPage")) },
  ],
  navigation: [{ label: "Clusters", to: "/clusters", icon: IconHexagons, section: "Fleet", order: 50 }],
} satisfies Feature;
