import { IconArchive } from "@tabler/icons-react";
import type { Feature } from "~/app/feature";
import { lazy } from "~/lib/lazy";

export default {
  routes: [{ path: "/retained-logs", component: lazy(() => import("./RetentionPage")) }],
  navigation: [
    { label: "Retained logs", to: "/retained-logs", icon: IconArchive, section: "Settings", order: 60, right: "logs" },
  ],
} satisfies Feature;
