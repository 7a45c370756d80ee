import { Button } from "@mantine/core";
import { IconPlugConnected, IconPlus } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { instancePath, instancesQuery } from "~/api/fleet";
import { useRights } from "~/api/session";
import type { Instance } from "~/api/types";
import { plural } from "~/lib/format";
import { describeImport, InstanceMark } from "~/ui/InstanceState";
import { Page, Panel } from "~/ui/Page";
import { Row, Rows, rowLink } from "~/ui/Rows";
import { Empty, Loaded } from "~/ui/States";
import { Tag } from "~/ui/Status";
import { InstanceTags } from "./InstanceTags";

export default function InstancesPage() {
  const query = useQuery(instancesQuery);
  const admin = useRights()("admin");
  return (
    <Page
      title="Argo CD"
      description="The instances that Argosy watches."
      actions={
        admin && (
          <Button component={Link} to="/settings/argocd/connect" variant="filled" leftSection={<IconPlus size={14} />}>
            Connect Argo CD
          </Button>
        )
      }
    >
      <Loaded query={query}>
        {({ items }) => (
          <Panel flush>
            {items.length === 0 ? (
              <Empty icon={IconPlugConnected} title="No instance is connected">
                A URL and a token are enough. Nothing is installed in your clusters.
              </Empty>
            ) : (
              <Rows>
                {items.map((instance) => (
                  <InstanceRow key={instance.name} instance={instance} />
                ))}
              </Rows>
            )}
          </Panel>
        )}
      </Loaded>
    </Page>
  );
}

function InstanceRow({ instance }: { instance: Instance }) {
  const size =
    instance.state === "importing"
      ? `Importing Argo CD… ${describeImport(instance)} so far`
      : plural(instance.services, "service");
  return (
    <Row
      title={
        <>
          <Link to={instancePath(instance.name)} className={rowLink}>
            {instance.title}
          </Link>
          <InstanceTags instance={instance} />
          {instance.warnings.length > 0 && <Tag tone="warn">{plural(instance.warnings.length, "warning")}</Tag>}
        </>
      }
      end={<InstanceMark instance={instance} />}
    >
      <p>{[instance.url, instance.version, size].filter(Boolean).join(" · ")}</p>
      {instance.error && <p style={{ color: "var(--bad)" }}>{instance.error}</p>}
    </Row>
  );
}
