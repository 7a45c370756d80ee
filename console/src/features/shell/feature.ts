import type { Feature } from "~/app/feature";
import { lazy } from "~/lib/lazy";

export default {
  serviceTabs: [
    { id: "shell", label: "Shell", order: 70, right: "shell", component: lazy(() => import("./ShellTab")) },
  ],
} satisfies Feature;
