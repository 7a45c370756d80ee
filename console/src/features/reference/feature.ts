import { IconCode } from "@tabler/icons-react";
import { lazy } from "~/lib/lazy";
import type { Feature } from "~/ui/feature";

export default {
  routes: [{ path: "/reference", component: lazy(() => import("./ReferencePage")) }],
  navigation: [{ label: "API reference", to: "/reference", icon: IconCode, section: "Settings", order: 90 }],
} satisfies Feature;
