import { useRights } from "~/api/session";
import { useUrlState } from "~/lib/url";
import { Page, Toolbar } from "~/ui/Page";
import { Segments } from "~/ui/Segments";
import { Deliveries } from "./Deliveries";
import { Firing } from "./Firing";
import { Rules } from "./Rules";
import { Silences } from "./Silences";

export default function AlertsPage() {
  const [params, update] = useUrlState();
  const admin = useRights()("admin");
  const view = (admin && params.get("view")) || "firing";
  return (
    <Page title="Alerts" description="One notice when something starts, and one when it ends.">
      {admin && (
        <Toolbar>
          <Segments
            label="View"
            choices={{ firing: "Firing", rules: "Rules", deliveries: "Deliveries" }}
            value={view}
            onChange={(view) => update({ view })}
          />
        </Toolbar>
      )}
      {view === "rules" ? (
        <Rules />
      ) : view === "deliveries" ? (
        <Deliveries />
      ) : (
        <>
          <Firing />
          <Silences />
        </>
      )}
    </Page>
  );
}
