import { lazy } from "react";
import type { Feature } from "~/app/feature";

export default {
  serviceTabs: [{ id: "events", label: "Events", order: 50, component: lazy(() => import("./EventsTab")) }],
} satisfies Feature;
