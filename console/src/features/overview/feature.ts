import { IconLayoutDashboard } from "@tabler/icons-react";
import type { Feature } from "~/ui/feature";
import OverviewPage from "./OverviewPage";

export default {
  // The first page is not loaded lazily, which would cost a round trip.
  routes: [{ path: "/", component: OverviewPage }],
  navigation: [{ label: "Overview", to: "/", icon: IconLayoutDashboard, section: "Fleet", order: 10 }],
} satisfies Feature;
