import { IconListCheck } from "@tabler/icons-react";
import { lazy } from "~/lib/lazy";
import type { Feature } from "~/ui/feature";

export default {
  routes: [
    { path: "/batches", component: lazy(() => import("./BatchesPage")) },
    { path: "/batches/$id", component: lazy(() => import("./BatchPage")) },
  ],
  navigation: [{ label: "Batches", to: "/batches", icon: IconListCheck, section: "History", order: 20 }],
  slots: { selectionActions: [{ order: 10, right: "operate", component: lazy(() => import("./SelectionActions")) }] },
} satisfies Feature;
