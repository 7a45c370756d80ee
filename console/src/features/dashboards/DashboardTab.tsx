import { serviceRef } from "~/api/fleet";
import type { Service } from "~/api/types";
import { Dashboard } from "./Dashboard";

export default function DashboardTab({ service }: { service: Service }) {
  return <Dashboard scope={{ service: serviceRef(service) }} />;
}
