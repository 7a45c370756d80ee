import { IconCode } from "@tabler/icons-react";
import { lazy } from "react";
import type { Feature } from "~/app/feature";

export default {
  routes: [{ path: "/reference", component: lazy(() => import("./ReferencePage")) }],
  navigation: [{ label: "API reference", to: "/reference", icon: IconCode, section: "Settings", order: 90 }],
} satisfies Feature;
