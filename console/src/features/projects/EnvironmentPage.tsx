import { Button, Group, Textarea } from "@mantine/core";
import { IconPencil } from "@tabler/icons-react";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { api, unwrap } from "~/api/client";
import { refreshTopics } from "~/api/queryClient";
import { placeOf } from "~/api/rights";
import { useRights } from "~/api/session";
import type { Environment } from "~/api/types";
import { usePathParams } from "~/lib/url";
import { Dialog } from "~/ui/Dialog";
import { Page } from "~/ui/Page";
import { fromPairs, PairsInput, toPairs } from "~/ui/PairsInput";
import { TypeTag, UnmappedTag } from "~/ui/Place";
import { Slot } from "~/ui/Slot";
import { Loaded } from "~/ui/States";
import { Tag } from "~/ui/Status";

export default function EnvironmentPage() {
  const { id } = usePathParams<{ id: string }>();
  const may = useRights();
  const [editing, setEditing] = useState(false);
  const query = useQuery({
    queryKey: ["environment", id],
    queryFn: ({ signal }) => unwrap(api.GET("/environments/{id}", { params: { path: { id } }, signal })),
    meta: { topics: ["services", "topology"] },
  });
  const environment = query.data;
  return (
    <Page
      layout="fill"
      title={environment?.namespace ?? "Environment"}
      trail={[{ label: environment?.project ?? "Environments", to: "/environments" }]}
      badges={
        environment && (
          <>
            <span className="muted">on {environment.cluster}</span>
            <TypeTag type={environment.type} unclassified={environment.unclassified} />
            {environment.unmapped && <UnmappedTag />}
          </>
        )
      }
      description={environment && <Note environment={environment} />}
      actions={
        environment && (
          <>
            <Button renderRoot={(props) => <Link to="/timeline" search={{ environmentId: id }} {...props} />}>
              Timeline
            </Button>
            <Button renderRoot={(props) => <Link to="/dashboard" search={{ environmentId: id }} {...props} />}>
              Dashboard
            </Button>
            {may("operate", placeOf(environment)) && (
              <Button leftSection={<IconPencil size={14} />} onClick={() => setEditing(true)}>
                Edit details
              </Button>
            )}
          </>
        )
      }
    >
      <Loaded query={query}>{() => <Slot name="environmentServices" props={{ environmentId: id }} />}</Loaded>
      {editing && environment && <NoteDialog environment={environment} onClose={() => setEditing(false)} />}
    </Page>
  );
}

function Note({ environment: { description, labels = {} } }: { environment: Environment }) {
  return (
    <Group gap={6}>
      {description && <p style={{ marginRight: 6 }}>{description}</p>}
      {Object.entries(labels).map(([key, value]) => (
        <Tag key={key}>
          {key}={value}
        </Tag>
      ))}
    </Group>
  );
}

function NoteDialog({ environment, onClose }: { environment: Environment; onClose: () => void }) {
  const [description, setDescription] = useState(environment.description ?? "");
  const [labels, setLabels] = useState(() => toPairs(environment.labels));
  const save = useMutation({
    mutationFn: () =>
      unwrap(
        api.PUT("/environments/{id}", {
          params: { path: { id: environment.id } },
          body: { description, labels: fromPairs(labels, "label") },
        }),
      ),
    onSuccess: () => refreshTopics("topology").then(onClose),
  });
  return (
    <Dialog
      title={`Edit ${environment.namespace} on ${environment.cluster}`}
      submitLabel="Save"
      request={save}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      <Textarea
        data-autofocus
        label="Description"
        rows={3}
        maxLength={2000}
        value={description}
        onChange={(event) => setDescription(event.currentTarget.value)}
      />
      <PairsInput label="Labels" noun="label" pairs={labels} onChange={setLabels} />
      <p className="muted">If the environment goes and comes back within 30 days, these come back with it.</p>
    </Dialog>
  );
}
