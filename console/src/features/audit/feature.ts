import { IconShieldCheck } from "@tabler/icons-react";
import type { Feature } from "~/app/feature";
import { lazy } from "~/lib/lazy";

export default {
  routes: [{ path: "/audit", component: lazy(() => import("./AuditPage")) }],
  navigation: [
    { label: "Audit log", to: "/audit", icon: IconShieldCheck, section: "History", order: 90, right: "admin" },
  ],
} satisfies Feature;
