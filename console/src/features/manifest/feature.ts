import type { Feature } from "~/app/feature";
import { lazy } from "~/lib/lazy";

export default {
  serviceTabs: [{ id: "manifest", label: "Manifest", order: 30, component: lazy(() => import("./ManifestTab")) }],
} satisfies Feature;
