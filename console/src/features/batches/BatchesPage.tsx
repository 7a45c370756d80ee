import { Button } from "@mantine/core";
import { IconListCheck } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { api, unwrap } from "~/api/client";
import { Page, Panel } from "~/ui/Page";
import { Row, Rows, rowLink } from "~/ui/Rows";
import { Empty, Loaded } from "~/ui/States";
import { Mark } from "~/ui/Status";
import { Ago } from "~/ui/Time";
import { describeCounts, isActive, stateAppearances, titleOf } from "./labels";

export default function BatchesPage() {
  const query = useQuery({
    queryKey: ["batches"],
    queryFn: ({ signal }) => unwrap(api.GET("/batches", { signal })),
    staleTime: 0,
    refetchInterval: ({ state }) => (state.data?.items.some(isActive) ? 2000 : 15_000),
  });
  return (
    <Page
      title="Batches"
      description="One action on many services: staging first, then production, stopping at the first failure."
      actions={
        <Button component={Link} to="/services">
          Select services
        </Button>
      }
    >
      <Loaded query={query}>
        {({ items }) => (
          <Panel flush>
            {items.length === 0 ? (
              <Empty icon={IconListCheck} title="No batches yet">
                Tick some services in their table, or all that match a filter, and choose an action. You see the plan
                before anything starts.
              </Empty>
            ) : (
              <Rows>
                {items.map((batch) => (
                  <Row
                    key={batch.id}
                    title={
                      <>
                        <Link to={`/batches/${batch.id}`} className={rowLink}>
                          {titleOf(batch)}
                        </Link>
                        <span className="muted">
                          by {batch.actor} <Ago time={batch.createdAt} />
                        </span>
                      </>
                    }
                    end={<Mark appearance={stateAppearances[batch.state]} />}
                  >
                    {describeCounts(batch)}
                    {batch.stoppedBy && ` · Asked to stop by ${batch.stoppedBy}`}
                    {batch.reason && ` · “${batch.reason}”`}
                  </Row>
                ))}
              </Rows>
            )}
          </Panel>
        )}
      </Loaded>
    </Page>
  );
}
