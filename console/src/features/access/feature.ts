import { IconKey } from "@tabler/icons-react";
import { lazy } from "~/lib/lazy";
import type { Feature } from "~/ui/feature";

export default {
  routes: [
    { path: "/settings/access", component: lazy(() => import("./AccessPage")) },
    { path: "/account", component: lazy(() => import("./AccountPage")) },
    { path: "/login", component: lazy(() => import("./LoginPage")) },
  ],
  navigation: [
    { label: "Access", to: "/settings/access", icon: IconKey, section: "Settings", order: 40, right: "admin" },
  ],
} satisfies Feature;
