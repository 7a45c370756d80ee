import type { Feature } from "~/app/feature";
import { lazy } from "~/lib/lazy";

export default {
  serviceTabs: [{ id: "events", label: "Events", order: 50, component: lazy(() => import("./EventsTab")) }],
} satisfies Feature;
