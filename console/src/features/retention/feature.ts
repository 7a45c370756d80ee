import { IconArchive } from "@tabler/icons-react";
import { lazy } from "~/lib/lazy";
import type { Feature } from "~/ui/feature";

export default {
  routes: [{ path: "/retained-logs", component: lazy(() => import("./RetentionPage")) }],
  navigation: [
    { label: "Retained logs", to: "/retained-logs", icon: IconArchive, section: "Settings", order: 60, right: "logs" },
  ],
} satisfies Feature;
