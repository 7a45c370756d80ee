import type { Service } from "~/api/types";
import { Tag } from "./Status";
import { Ago } from "./Time";

/** Production, staging, or staging until someone says otherwise. */
export function TypeTag({ type, unclassified }: { type: string; unclassified: boolean }) {
  if (type === "PRODUCTION") return <Tag tone="busy">Production</Tag>;
  if (!unclassified) return <Tag>Staging</Tag>;
  return (
    <Tag
      tone="warn"
      title="Nobody has said whether this is production. It reads as staging, and is treated with production's care."
    >
      Unclassified
    </Tag>
  );
}

export function UnmappedTag() {
  return <Tag title="This destination is tied to no cluster. Map it under Settings, Argo CD.">Unmapped</Tag>;
}

/** Marks what comes from an instance that Argosy cannot see, with its age. Nothing while it is current. */
export function StaleTag({ of: { stale, seenAt } }: { of: { stale: boolean; seenAt?: string | null } }) {
  if (!stale) return null;
  return (
    <Tag tone="warn">
      Stale
      {seenAt && (
        <>
          {" "}
          · <Ago time={seenAt} />
        </>
      )}
    </Tag>
  );
}

export function Place({ of }: { of: { environment: string; cluster: string } }) {
  return (
    <span className="muted">
      {of.environment} on {of.cluster}
    </span>
  );
}

/** What is unusual about a service, beside its name. */
export function ServiceFlags({ service }: { service: Service }) {
  if (service.gone) return <Tag>Removed</Tag>;
  return (
    <>
      <StaleTag of={service} />
      {service.pause && !service.pause.overridden && (
        <Tag tone="warn" title={`Auto-sync paused by ${service.pause.actor}`}>
          Paused
        </Tag>
      )}
      {service.deleting && <Tag>Deleting</Tag>}
    </>
  );
}
