import { Stack } from "@mantine/core";
import { IconLock } from "@tabler/icons-react";
import { CodeBlock } from "./CodeBlock";
import { Empty } from "./States";

/** A refusal, with the policy line at its end, if it has one, ready to copy. */
export function AccessDenied({ title, reason }: { title: string; reason: string }) {
  const [, words = reason, policy] = /^(.*?) (p, .*, allow)$/s.exec(reason) ?? [];
  return (
    <div role="alert">
      <Empty icon={IconLock} title={title}>
        <Stack gap="xs">
          {words}
          {policy && <CodeBlock code={policy} label="the policy line" />}
        </Stack>
      </Empty>
    </div>
  );
}
