import { IconClock, IconKey, IconKeyOff, IconPlugConnected, IconPlugConnectedX } from "@tabler/icons-react";
import type { Cluster, Schemas } from "~/api/types";
import { type Look, Mark, statusLooks, Tag } from "~/ui/Status";

export const agentLooks: Record<Schemas["Agent"]["state"], Look> = {
  connected: { label: "Agent connected", tone: "good", icon: IconPlugConnected },
  waiting: { label: "Waiting for the agent", tone: "warn", icon: IconClock },
  lost: { label: "Agent lost", tone: "bad", icon: IconPlugConnectedX },
};

export function ReachMark({ cluster: { reach, agent, reachError } }: { cluster: Cluster }) {
  if (reach === "agent" && agent) return <Mark look={agentLooks[agent.state]} />;
  if (reach !== "kubeconfig") return <span className="muted">Argo CD only</span>;
  return reachError ? (
    <Mark look={{ label: "Kubeconfig failing", tone: "bad", icon: IconKeyOff }} />
  ) : (
    <Mark look={{ label: "Kubeconfig", tone: "good", icon: IconKey }} />
  );
}

export const onlyInFile = (what: string) =>
  `${what} is declared in the server's config file. Change it there, and restart Argosy.`;

export function DeclaredTag({ cluster }: { cluster: Cluster }) {
  return cluster.declared ? <Tag>From the config file</Tag> : null;
}

type Summary = Schemas["TimelineSummary"];

const verbs: Record<string, [noun: string, doing: string, done: string]> = {
  create: ["Creation", "Creating", "Created"],
  delete: ["Deletion", "Deleting", "Deleted"],
};

export function timelineLabel({ action, status }: Summary): string {
  const [noun, doing, done] = verbs[action] ?? ["Update", "Updating", "Updated"];
  if (status === "failed") return `${noun} failed`;
  if (status === "pending") return action === "delete" ? doing : "Awaiting applications";
  return status === "running" ? doing : done;
}

/** Shows only what needs a look: a run under way, a failure, or a cluster that is no more. */
export function TimelineTag({ timeline }: { timeline: Summary | undefined }) {
  if (!timeline || (timeline.status === "success" && timeline.action !== "delete")) return null;
  const tone = timeline.status === "success" ? "neutral" : statusLooks[timeline.status].tone;
  return <Tag tone={tone}>{timelineLabel(timeline)}</Tag>;
}

export function nodeCount({ nodes, readyNodes }: Cluster): string | undefined {
  if (typeof nodes !== "number") return undefined;
  return nodes === readyNodes ? String(nodes) : `${readyNodes} of ${nodes} ready`;
}

export const instanceNames = ({ instances, hosts }: Cluster) =>
  instances.map((instance) => (hosts.includes(instance) ? `${instance} (host)` : instance)).join(", ");
