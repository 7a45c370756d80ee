import { IconHexagons } from "@tabler/icons-react";
import { lazy } from "react";
import type { Feature } from "~/app/feature";

export default {
  routes: [{ path: "/clusters", component: lazy(() => import("./ClustersPage")) }],
  navigation: [{ label: "Clusters", to: "/clusters", icon: IconHexagons, section: "Fleet", order: 50 }],
} satisfies Feature;
