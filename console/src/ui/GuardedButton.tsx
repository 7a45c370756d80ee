import { Button, type ButtonProps, Tooltip } from "@mantine/core";
import type { ReactNode } from "react";

interface GuardedButtonProps extends ButtonProps {
  /** Why it cannot be used, with the remedy. The button is enabled when there is none. */
  refusal?: ReactNode;
  onClick: () => void;
  "aria-label"?: string;
}

/** A button that, when disabled, still takes focus and says why. */
export function GuardedButton({ refusal, onClick, ...props }: GuardedButtonProps) {
  const refused = Boolean(refusal);
  return (
    <Tooltip label={refusal} disabled={!refused}>
      <Button
        {...props}
        data-disabled={refused || undefined}
        aria-disabled={refused || undefined}
        onClick={refused ? undefined : onClick}
      />
    </Tooltip>
  );
}
