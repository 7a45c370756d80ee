import { IconShieldCheck } from "@tabler/icons-react";
import { lazy } from "~/lib/lazy";
import type { Feature } from "~/ui/feature";

export default {
  routes: [{ path: "/audit", component: lazy(() => import("./AuditPage")) }],
  navigation: [
    { label: "Audit log", to: "/audit", icon: IconShieldCheck, section: "History", order: 90, right: "admin" },
  ],
} satisfies Feature;
