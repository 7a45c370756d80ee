import { Button } from "@mantine/core";
import { type Retained, useSetServiceRetention } from "~/api/retention";
import { useRights } from "~/api/session";
import type { Service } from "~/api/types";
import { FormError, Notice } from "~/ui/Notice";

/** Offers to retain the logs of a service that has them off. */
export function RetainedNotice({ service, retained }: { service: Service; retained: Retained }) {
  const may = useRights();
  const set = useSetServiceRetention();
  if (retained.enabled || service.gone) return null;
  const turnOn = (
    <Button size="xs" loading={set.isPending} onClick={() => set.mutate({ service, setting: "on" })}>
      Retain logs
    </Button>
  );
  return (
    <>
      <Notice title="New lines are not being retained" action={may("operate", service) && turnOn}>
        Once an operator turns it on, this service's logs can be searched after its pods are gone.
      </Notice>
      <FormError error={set.error} />
    </>
  );
}
