import { IconHexagons } from "@tabler/icons-react";
import type { Feature } from "~/app/feature";
import { lazy } from "~/lib/lazy";

export default {
  routes: [
    { path: "/clusters", component: lazy(() => import("./ClustersPage")) },
    { path: "/clusters/$name", component: lazy(() => import("./ClusterPage")) },
  ],
  navigation: [{ label: "Clusters", to: "/clusters", icon: IconHexagons, section: "Fleet", order: 50 }],
} satisfies Feature;
