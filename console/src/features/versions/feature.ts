import { IconVersions } from "@tabler/icons-react";
import type { Feature } from "~/app/feature";
import { lazy } from "~/lib/lazy";

export default {
  routes: [{ path: "/versions", component: lazy(() => import("./VersionsPage")) }],
  navigation: [{ label: "Versions", to: "/versions", icon: IconVersions, section: "Fleet", order: 40 }],
} satisfies Feature;
