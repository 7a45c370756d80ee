import { IconTimeline } from "@tabler/icons-react";
import type { Feature } from "~/app/feature";
import { lazy } from "~/lib/lazy";

export default {
  routes: [{ path: "/timeline", component: lazy(() => import("./TimelinePage")) }],
  navigation: [{ label: "Timeline", to: "/timeline", icon: IconTimeline, section: "History", order: 5 }],
  serviceTabs: [
    { id: "timeline", label: "Timeline", order: 15, whenGone: true, component: lazy(() => import("./TimelineTab")) },
  ],
} satisfies Feature;
