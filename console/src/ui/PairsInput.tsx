import { Button, CloseButton, Group, Input, Stack, TextInput } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";

/** One row of the input. Its id stays while its name is edited. */
export interface Pair {
  id: number;
  name: string;
  value: string;
}

export const toPairs = (record: Record<string, string> = {}): Pair[] =>
  Object.entries(record).map(([name, value], id) => ({ id, name, value }));

/** Throws where making a record would silently lose something that was typed. */
export function fromPairs(pairs: Pair[], noun: string): Record<string, string> {
  const entries = new Map<string, string>();
  for (const pair of pairs) {
    const name = pair.name.trim();
    const value = pair.value.trim();
    if (!name && !value) continue;
    if (!name) throw new Error(`A ${noun} has a value but no name. Name it, or remove it.`);
    if (entries.has(name)) throw new Error(`The ${noun} “${name}” is given twice. Remove one of them.`);
    entries.set(name, value);
  }
  return Object.fromEntries(entries);
}

interface PairsInputProps {
  label: string;
  description?: string;
  /** What one pair is called. */
  noun: string;
  secret?: boolean;
  pairs: Pair[];
  onChange: (pairs: Pair[]) => void;
}

/** Edits names and values, such as labels or headers. */
export function PairsInput({ label, description, noun, secret, pairs, onChange }: PairsInputProps) {
  const edit = (id: number, change: Partial<Pair>) =>
    onChange(pairs.map((pair) => (pair.id === id ? { ...pair, ...change } : pair)));
  return (
    <Stack gap={6} align="flex-start" role="group" aria-label={label}>
      <div>
        <Input.Label labelElement="div" fw={550}>
          {label}
        </Input.Label>
        {description && <Input.Description>{description}</Input.Description>}
      </div>
      {pairs.map(({ id, name, value }, position) => (
        <Group key={id} gap={6} wrap="nowrap" w="100%">
          <TextInput
            flex={1}
            aria-label={`Name of ${noun} ${position + 1}`}
            placeholder="Name"
            value={name}
            onChange={(event) => edit(id, { name: event.currentTarget.value })}
          />
          <TextInput
            flex={1}
            type={secret ? "password" : "text"}
            autoComplete="off"
            aria-label={`Value of ${noun} ${position + 1}`}
            placeholder="Value"
            value={value}
            onChange={(event) => edit(id, { value: event.currentTarget.value })}
          />
          <CloseButton
            aria-label={`Remove ${noun} ${position + 1}`}
            onClick={() => onChange(pairs.filter((pair) => pair.id !== id))}
          />
        </Group>
      ))}
      <Button
        leftSection={<IconPlus size={14} />}
        onClick={() => onChange([...pairs, { id: (pairs.at(-1)?.id ?? 0) + 1, name: "", value: "" }])}
      >
        Add a {noun}
      </Button>
    </Stack>
  );
}
