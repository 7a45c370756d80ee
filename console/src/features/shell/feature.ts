import { lazy } from "react";
import type { Feature } from "~/app/feature";

export default {
  serviceTabs: [
    { id: "shell", label: "Shell", order: 70, right: "shell", component: lazy(() => import("./ShellTab")) },
  ],
} satisfies Feature;
