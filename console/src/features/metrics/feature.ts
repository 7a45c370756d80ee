import type { Feature } from "~/app/feature";
import { lazy } from "~/lib/lazy";

export default {
  serviceTabs: [{ id: "metrics", label: "Metrics", order: 45, component: lazy(() => import("./MetricsTab")) }],
} satisfies Feature;
