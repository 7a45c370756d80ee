import { lazy } from "react";
import type { Feature } from "~/app/feature";

export default {
  serviceTabs: [{ id: "manifest", label: "Manifest", order: 30, component: lazy(() => import("./ManifestTab")) }],
} satisfies Feature;
