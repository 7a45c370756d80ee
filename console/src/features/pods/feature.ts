import { lazy } from "~/lib/lazy";
import type { Feature } from "~/ui/feature";

export default {
  serviceTabs: [{ id: "pods", label: "Pods", order: 40, component: lazy(() => import("./PodsTab")) }],
} satisfies Feature;
