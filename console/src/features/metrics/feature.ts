import { lazy } from "~/lib/lazy";
import type { Feature } from "~/ui/feature";

export default {
  serviceTabs: [{ id: "metrics", label: "Metrics", order: 45, component: lazy(() => import("./MetricsTab")) }],
} satisfies Feature;
