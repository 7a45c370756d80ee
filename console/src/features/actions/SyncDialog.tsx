import { TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "~/api/client";
import { serviceParams } from "~/api/fleet";
import { countsAsProduction } from "~/api/rights";
import type { Service } from "~/api/types";
import { shortRepository, shortRevision } from "~/lib/format";
import { Dialog } from "~/ui/Dialog";
import { Notice } from "~/ui/Notice";
import { OptionCheckboxes, type Options, syncOptions } from "~/ui/OptionCheckboxes";
import { risksOf, useConfirmation } from "~/ui/useConfirmation";
import { type Chosen, SyncPreview } from "./SyncPreview";
import { useGoToRun } from "./useGoToRun";

interface SyncDialogProps {
  service: Service;
  /** One for each source, to start with. */
  initialRevisions?: string[];
  onClose: () => void;
}

export function SyncDialog({ service, initialRevisions = [], onClose }: SyncDialogProps) {
  const [typed, setTyped] = useState(initialRevisions);
  const [options, setOptions] = useState<Options>({});
  const [chosen, setChosen] = useState<Chosen>();
  const confirmation = useConfirmation(
    countsAsProduction(service) && !options.dryRun,
    options.dryRun ? "" : risksOf(service, options),
  );
  const { sources } = service;
  const revisions = sources.map((_, position) => typed[position]?.trim() ?? "");
  const pinned = revisions.some(Boolean);
  const sync = useMutation({
    mutationFn: () =>
      unwrap(
        api.POST("/services/{instance}/{appNamespace}/{name}/sync", {
          params: serviceParams(service),
          body: {
            ...confirmation.body,
            ...options,
            revisions: pinned ? revisions : undefined,
            resources: chosen && [...chosen.values()],
          },
        }),
      ),
    onSuccess: useGoToRun(service, onClose),
  });

  return (
    <Dialog
      size={620}
      title={`Sync ${service.name}`}
      submitLabel={options.dryRun ? "Start the dry run" : "Sync"}
      disabled={!confirmation.ready || chosen?.size === 0}
      request={sync}
      onSubmit={sync.mutate}
      onClose={onClose}
    >
      {sources.map((source, position) => {
        const target = source.latest ?? source.revision;
        const follows = source.targetRevision || "HEAD";
        return (
          <TextInput
            // biome-ignore lint/suspicious/noArrayIndexKey: Argo CD itself tells sources apart by position
            key={position}
            data-autofocus={position === 0 || undefined}
            label={sources.length > 1 ? `Revision of source ${position + 1}` : "Revision"}
            description={[shortRepository(source.repoUrl), source.chart ?? source.path].filter(Boolean).join(" · ")}
            placeholder={
              target && target !== follows ? `${shortRevision(follows)}, now ${shortRevision(target)}` : follows
            }
            classNames={{ input: "mono", description: "wrap" }}
            maxLength={300}
            spellCheck={false}
            value={typed[position] ?? ""}
            onChange={({ currentTarget: { value } }) =>
              setTyped(sources.map((_, i) => (i === position ? value : (typed[i] ?? ""))))
            }
          />
        );
      })}
      {pinned && service.autoSync && !options.dryRun && (
        <Notice tone="warn">
          Auto-sync is on, so Argo CD takes no revision but the target. Pause auto-sync first.
        </Notice>
      )}
      <SyncPreview service={service} options={options} pinned={pinned} chosen={chosen} onChoose={setChosen} />
      <OptionCheckboxes names={syncOptions} options={options} onChange={setOptions} />
      {confirmation.fields}
    </Dialog>
  );
}
