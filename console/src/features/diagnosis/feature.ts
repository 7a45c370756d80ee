import { lazy } from "~/lib/lazy";
import type { Feature } from "~/ui/feature";

export default {
  slots: {
    serviceTop: [{ order: 10, component: lazy(() => import("./Diagnosis")) }],
    runDetails: [{ order: 10, component: lazy(() => import("./RunProblems")) }],
    overviewProblems: [{ order: 10, component: lazy(() => import("./ProblemGroups")) }],
  },
} satisfies Feature;
