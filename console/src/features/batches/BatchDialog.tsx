import { NumberInput, SimpleGrid, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { api, unwrap } from "~/api/client";
import { serviceRef } from "~/api/fleet";
import type { Batch, ServiceSelection } from "~/api/types";
import { Dialog } from "~/ui/Dialog";
import { Notice } from "~/ui/Notice";
import { OptionCheckboxes, type OptionName, type Options, syncOptions } from "~/ui/OptionCheckboxes";
import { Panel } from "~/ui/Page";
import { Loaded } from "~/ui/States";
import { useConfirmation } from "~/ui/useConfirmation";
import classes from "./Batch.module.css";
import { describeCounts, titleOf, verbs } from "./labels";
import { Waves } from "./Waves";

const optionsOf: Record<Batch["kind"], OptionName[]> = {
  sync: syncOptions,
  refresh: ["hard"],
  rollback: ["pauseAutoSync", "prune"],
  pause: [],
  resume: [],
};

function selectionBody(selection: ServiceSelection) {
  if ("services" in selection) return { services: selection.services.map(serviceRef) };
  return Object.keys(selection.filter).length > 0 ? { filter: selection.filter } : { all: true };
}

/** How many fields each kind has, which stand in one row. */
const fieldCount: Record<Batch["kind"], number> = { sync: 4, rollback: 3, refresh: 2, pause: 2, resume: 2 };

const integerProps = { allowDecimal: false, allowNegative: false, clampBehavior: "strict" } as const;

export function BatchDialog({
  kind,
  selection,
  onClose,
}: {
  kind: Batch["kind"];
  selection: ServiceSelection;
  onClose: () => void;
}) {
  const navigate = useNavigate();
  const [options, setOptions] = useState<Options>({});
  const [revision, setRevision] = useState("");
  const [concurrency, setConcurrency] = useState<number | string>(5);
  const [canary, setCanary] = useState<number | string>(0);
  const [minutes, setMinutes] = useState<number | string>(10);

  const [plannedRevision] = useDebouncedValue(revision, 250);
  const planInput = { kind, ...options, revision: plannedRevision.trim() || undefined, canary: Number(canary) };
  const query = useQuery({
    queryKey: ["batch-plan", planInput, selectionBody(selection)],
    queryFn: ({ signal }) =>
      unwrap(api.POST("/batch-plans", { body: { ...planInput, ...selectionBody(selection) }, signal })),
    placeholderData: keepPreviousData,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
  const plan = query.data;
  const confirmation = useConfirmation(
    Boolean(plan?.confirmation && plan.steps.some(({ wave }) => wave === "production")),
    plan?.confirmation,
  );
  const start = useMutation({
    // It names the plan's services, since by now the filter may match others that nobody has seen.
    mutationFn: ({ steps }: Batch) =>
      unwrap(
        api.POST("/batches", {
          body: {
            ...planInput,
            ...confirmation.body,
            concurrency: Number(concurrency),
            timeoutSeconds: Number(minutes) * 60,
            services: steps.filter((step) => step.state === "planned").map((step) => serviceRef(step.service)),
          },
        }),
      ),
    onSuccess: ({ id }) => navigate({ to: `/batches/${id}` }),
  });
  const current = !query.isPlaceholderData && revision === plannedRevision;
  const deploys = kind === "sync" || kind === "rollback";

  return (
    <Dialog
      size={680}
      title={`${verbs[kind]} the selection`}
      submitLabel={plan ? titleOf(plan) : verbs[kind]}
      disabled={!plan?.counts.planned || !current || !confirmation.ready}
      request={start}
      onSubmit={() => {
        if (plan) start.mutate(plan);
      }}
      onClose={onClose}
    >
      <Panel flush title="Plan" note={plan && describeCounts(plan)}>
        <Loaded query={query}>
          {(plan) => (
            // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
            <div className={classes.plan} tabIndex={0}>
              <Waves batch={plan} />
            </div>
          )}
        </Loaded>
      </Panel>
      <p className="muted">
        {deploys
          ? "Each wave must be healthy before the next starts, and the first failure stops the rest."
          : "The first failure stops the rest."}{" "}
        It goes on if you close the browser.
      </p>
      {plan?.warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
      <OptionCheckboxes names={optionsOf[kind]} options={options} onChange={setOptions} />
      <SimpleGrid cols={{ base: 2, xs: fieldCount[kind] }} spacing="sm">
        {kind === "sync" && (
          <TextInput
            label="Revision"
            placeholder="Each one's target"
            maxLength={300}
            value={revision}
            onChange={(event) => setRevision(event.currentTarget.value)}
          />
        )}
        <NumberInput
          label="At a time"
          {...integerProps}
          hideControls
          min={1}
          max={50}
          value={concurrency}
          onChange={setConcurrency}
        />
        <NumberInput
          label="Canaries first"
          {...integerProps}
          hideControls
          min={0}
          max={5000}
          value={canary}
          onChange={setCanary}
        />
        {deploys && (
          <NumberInput
            label="Minutes to be healthy"
            {...integerProps}
            hideControls
            min={1}
            max={1440}
            value={minutes}
            onChange={setMinutes}
          />
        )}
      </SimpleGrid>
      {confirmation.fields}
    </Dialog>
  );
}
