import { Checkbox, SimpleGrid } from "@mantine/core";

const wording = {
  prune: ["Prune", "Delete what Git no longer defines."],
  dryRun: ["Dry run", "Check it, and change nothing."],
  force: ["Force", "Delete and recreate what cannot be patched."],
  applyOnly: ["Apply only", "Skip hooks."],
  hard: ["Hard refresh", "Render the manifests anew, too."],
  pauseAutoSync: ["Pause auto-sync", "Turn it off first, until resumed."],
  pauseOwners: ["Hold owners back", "Keep a parent or an ApplicationSet from undoing the pause."],
  anyway: ["Go ahead anyway", "Even where the pause may not hold."],
  includePaused: ["Include paused", "Also those paused after a rollback, or for their children."],
} as const;

export type OptionName = keyof typeof wording;
/** The switches of an action, under the API's names. */
export type Options = Partial<Record<OptionName, boolean>>;

export const isOption = (name: string): name is OptionName => name in wording;
export const optionLabel = (name: OptionName) => wording[name][0];

export const syncOptions: OptionName[] = ["prune", "dryRun", "force", "applyOnly"];

/** The options of an action, worded alike for one service and for a batch. */
export function OptionCheckboxes({
  names,
  options,
  onChange,
}: {
  names: OptionName[];
  options: Options;
  onChange: (options: Options) => void;
}) {
  if (names.length === 0) return null;
  return (
    <SimpleGrid cols={{ base: 1, xs: Math.min(names.length, 2) }} spacing="sm">
      {names.map((name) => (
        <Checkbox
          key={name}
          label={wording[name][0]}
          description={wording[name][1]}
          checked={options[name] ?? false}
          onChange={(event) => onChange({ ...options, [name]: event.currentTarget.checked })}
        />
      ))}
    </SimpleGrid>
  );
}
