import { IconPlugConnected } from "@tabler/icons-react";
import { lazy } from "~/lib/lazy";
import type { Feature } from "~/ui/feature";

export default {
  routes: [
    { path: "/settings/argocd", component: lazy(() => import("./InstancesPage")) },
    { path: "/settings/argocd/connect", component: lazy(() => import("./ConnectPage")) },
    { path: "/settings/argocd/instances/$name", component: lazy(() => import("./InstancePage")) },
    { path: "/settings/argocd/instances/$name/edit", component: lazy(() => import("./EditPage")) },
  ],
  navigation: [{ label: "Argo CD", to: "/settings/argocd", icon: IconPlugConnected, section: "Settings", order: 10 }],
} satisfies Feature;
