import { IconCode } from "@tabler/icons-react";
import type { Feature } from "~/app/feature";
import { lazy } from "~/lib/lazy";

export default {
  routes: [{ path: "/reference", component: lazy(() => import("./ReferencePage")) }],
  navigation: [{ label: "API reference", to: "/reference", icon: IconCode, section: "Settings", order: 90 }],
} satisfies Feature;
