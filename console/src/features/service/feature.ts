import { lazy } from "~/lib/lazy";
import type { Feature } from "~/ui/feature";

export default {
  routes: [{ path: "/services/$instance/$appNamespace/$name/{-$tab}", component: lazy(() => import("./ServicePage")) }],
  serviceTabs: [
    { id: "", label: "Overview", order: 0, whenGone: true, component: lazy(() => import("./OverviewTab")) },
  ],
} satisfies Feature;
