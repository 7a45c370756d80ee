import type { Feature } from "~/app/feature";
import { lazy } from "~/lib/lazy";

export default {
  serviceTabs: [{ id: "pods", label: "Pods", order: 40, component: lazy(() => import("./PodsTab")) }],
} satisfies Feature;
