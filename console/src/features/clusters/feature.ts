import { IconHexagons } from "@tabler/icons-react";
import type { Feature } from "~/app/feature";
import { lazy } from "~/lib/lazy";

export default {
  routes: [{ path: "/clusters", component: lazy(() => import("./ClustersPage")) }],
  navigation: [{ label: "Clusters", to: "/clusters", icon: IconHexagons, section: "Fleet", order: 50 }],
} satisfies Feature;
