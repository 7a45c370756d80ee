import type { Feature } from "~/app/feature";
import { lazy } from "~/lib/lazy";

export default {
  slots: {
    serviceActions: [{ order: 50, component: lazy(() => import("./ServiceActions")) }],
    serviceTop: [{ order: 10, component: lazy(() => import("./ServiceNotices")) }],
    serviceOverview: [{ order: 10, component: lazy(() => import("./AutoSyncPanel")) }],
  },
} satisfies Feature;
