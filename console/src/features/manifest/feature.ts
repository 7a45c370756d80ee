import { lazy } from "~/lib/lazy";
import type { Feature } from "~/ui/feature";

export default {
  serviceTabs: [{ id: "manifest", label: "Manifest", order: 30, component: lazy(() => import("./ManifestTab")) }],
} satisfies Feature;
