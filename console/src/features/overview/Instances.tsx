import { Button } from "@mantine/core";
import { IconHelpCircle } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import { instancePath } from "~/api/fleet";
import { useRights } from "~/api/session";
import type { Cluster, Instance } from "~/api/types";
import { plural } from "~/lib/format";
import { InstanceMark, InstanceNotice } from "~/ui/InstanceState";
import { Notice } from "~/ui/Notice";
import { Panel } from "~/ui/Page";
import { Row, Rows, rowLink } from "~/ui/Rows";

export function InstanceNotices({ instances }: { instances: Instance[] }) {
  return instances.map((instance) => (
    <InstanceNotice
      key={instance.name}
      instance={instance}
      action={
        <Button component={Link} to={instancePath(instance.name)}>
          See the instance
        </Button>
      }
    />
  ));
}

export function UnclassifiedNotice({ clusters }: { clusters: Cluster[] }) {
  const admin = useRights()("admin");
  const [first] = clusters;
  if (!admin || !first) return null;
  return (
    <Notice
      icon={IconHelpCircle}
      action={
        <Button component={Link} to="/clusters">
          Classify
        </Button>
      }
    >
      <span className="strong">
        {clusters.length === 1
          ? `Is ${first.name} production?`
          : `Which of ${plural(clusters.length, "unclassified cluster")} are production?`}
      </span>{" "}
      Until you say, actions there ask for confirmation, as in production.
    </Notice>
  );
}

export function Instances({ instances }: { instances: Instance[] }) {
  if (instances.length === 0) return null;
  return (
    <Panel title="Instances" flush>
      <Rows>
        {instances.map((instance) => (
          <Row
            key={instance.name}
            title={
              <Link to={instancePath(instance.name)} className={rowLink}>
                {instance.title}
              </Link>
            }
            end={<InstanceMark instance={instance} />}
          >
            {[
              plural(instance.services, "service"),
              instance.version,
              instance.warnings.length > 0 && plural(instance.warnings.length, "warning"),
            ]
              .filter(Boolean)
              .join(" · ")}
          </Row>
        ))}
      </Rows>
    </Panel>
  );
}
