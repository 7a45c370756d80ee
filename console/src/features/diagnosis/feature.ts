import type { Feature } from "~/app/feature";
import { lazy } from "~/lib/lazy";

export default {
  slots: {
    serviceTop: [{ order: 10, component: lazy(() => import("./Diagnosis")) }],
    overviewProblems: [{ order: 10, component: lazy(() => import("./ProblemGroups")) }],
  },
} satisfies Feature;
