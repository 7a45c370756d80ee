import type { Feature } from "~/app/feature";
import { lazy } from "~/lib/lazy";

export default {
  serviceTabs: [
    { id: "logs", label: "Logs", order: 60, right: "logs", whenGone: true, component: lazy(() => import("./LogsTab")) },
  ],
} satisfies Feature;
