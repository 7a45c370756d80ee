import { IconVersions } from "@tabler/icons-react";
import { lazy } from "~/lib/lazy";
import type { Feature } from "~/ui/feature";

export default {
  routes: [{ path: "/versions", component: lazy(() => import("./VersionsPage")) }],
  navigation: [{ label: "Versions", to: "/versions", icon: IconVersions, section: "Fleet", order: 40 }],
} satisfies Feature;
