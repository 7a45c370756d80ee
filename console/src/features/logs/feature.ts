import { lazy } from "react";
import type { Feature } from "~/app/feature";

export default {
  serviceTabs: [{ id: "logs", label: "Logs", order: 60, right: "logs", component: lazy(() => import("./LogsTab")) }],
} satisfies Feature;
