import { Button, Group, Modal, SimpleGrid, Stack } from "@mantine/core";
import { type ReactNode, useEffect, useRef } from "react";
import classes from "./Dialog.module.css";
import { FormError } from "./Notice";

interface DialogProps {
  title: string;
  submitLabel: string;
  onSubmit: () => void;
  onClose: () => void;
  /** The request that submitting makes. A refusal is shown, and the form keeps what was typed. */
  request: { isPending: boolean; error: Error | null };
  danger?: boolean;
  disabled?: boolean;
  size?: number;
  /** What the choices come to. It stands beside them, so that no warning is below the fold. */
  plan?: ReactNode;
  children: ReactNode;
}

/** A form in a dialog. It is open while mounted, so each opening starts afresh. */
export function Dialog({
  title,
  submitLabel,
  onSubmit,
  onClose,
  request,
  danger,
  disabled,
  plan,
  size = plan ? 1060 : 480,
  children,
}: DialogProps) {
  const opener = useRef(document.activeElement);
  useEffect(() => {
    const element = opener.current;
    return () => {
      if (element instanceof HTMLElement) element.focus();
    };
  }, []);

  return (
    <Modal
      opened
      onClose={onClose}
      title={title}
      size={size}
      closeOnClickOutside={false}
      returnFocus={false}
      classNames={{ content: classes.content }}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          if (!disabled && !request.isPending) onSubmit();
        }}
      >
        <SimpleGrid cols={{ base: 1, md: plan ? 2 : 1 }} spacing="xl" verticalSpacing="md">
          <Stack gap="md">{children}</Stack>
          {plan && <Stack gap="md">{plan}</Stack>}
        </SimpleGrid>
        {/* A long form scrolls under its refusal and its buttons. */}
        <Stack gap="md" className={classes.footer}>
          <FormError error={request.error} />
          <Group justify="flex-end" gap="xs">
            {/* What has been sent cannot be taken back, so the button stops promising that. */}
            <Button onClick={onClose}>{request.isPending ? "Close" : "Not now"}</Button>
            <Button
              type="submit"
              variant="filled"
              color={danger ? "red" : undefined}
              loading={request.isPending}
              disabled={disabled}
            >
              {submitLabel}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}
