import { Checkbox } from "@mantine/core";
import { Notice } from "./Notice";

type Props = { risks: string; accepted: boolean; disabled?: boolean; onChange: (accepted: boolean) => void };

/** A warning that a person must accept before going on. */
export function RiskNotice({ risks, accepted, disabled, onChange }: Props) {
  return (
    <Notice tone="warn">
      {risks}
      <Checkbox
        mt={8}
        fw={550}
        label="I understand, go ahead"
        disabled={disabled}
        checked={accepted}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
    </Notice>
  );
}
