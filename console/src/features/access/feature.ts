import { IconKey } from "@tabler/icons-react";
import type { Feature } from "~/app/feature";
import { lazy } from "~/lib/lazy";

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
