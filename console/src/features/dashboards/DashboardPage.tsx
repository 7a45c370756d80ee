import { useQuery } from "@tanstack/react-query";
import { environmentsQuery } from "~/api/fleet";
import { useUrlState } from "~/lib/url";
import { Page } from "~/ui/Page";
import { PlaceFilters, readPlaces } from "~/ui/PlaceFilters";
import { Dashboard } from "./Dashboard";

export default function DashboardPage() {
  const [params] = useUrlState();
  const environmentId = params.getAll("environmentId");
  const environments = useQuery({ ...environmentsQuery, enabled: environmentId.length > 0 }).data?.items;
  const environment = environments?.find(({ id }) => environmentId.includes(id));
  return (
    <Page
      title="Dashboard"
      description={
        environment
          ? `How ${environment.namespace} on ${environment.cluster} has fared.`
          : "How the fleet has fared. Time that Argosy could not see is unknown, never healthy."
      }
    >
      <Dashboard scope={{ ...readPlaces(params), environmentId }}>{!environment && <PlaceFilters />}</Dashboard>
    </Page>
  );
}
