import { lazy } from "react";
import type { Feature } from "~/app/feature";

export default {
  serviceTabs: [{ id: "pods", label: "Pods", order: 40, component: lazy(() => import("./PodsTab")) }],
} satisfies Feature;
