import { lazy } from "react";
import type { Feature } from "~/app/feature";

export default {
  slots: {
    serviceTop: [{ order: 10, component: lazy(() => import("./Diagnosis")) }],
  },
} satisfies Feature;
