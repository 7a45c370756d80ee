import type { Feature } from "~/app/feature";
import { lazy } from "~/lib/lazy";

export default {
  routes: [{ path: "/services/$instance/$appNamespace/$name/{-$tab}", component: lazy(() => import("./ServicePage")) }],
  serviceTabs: [
    { id: "", label: "Overview", order: 0, whenGone: true, component: lazy(() => import("./OverviewTab")) },
  ],
} satisfies Feature;
