import { Checkbox, Group, Input, NativeSelect, SimpleGrid, TextInput } from "@mantine/core";
import { useState } from "react";
import type { Schemas } from "~/api/types";
import { fromPairs, type Pair, PairsInput } from "~/ui/PairsInput";
import { limitNames } from "./GrantSummary";

const roleLabels = {
  viewer: "Viewer: reads",
  operator: "Operator: also syncs, rolls back and silences",
  admin: "Admin: also manages instances, alerts and access",
  reporter: "Reporter: only reports a reconcile",
};

const types = [
  { value: "", label: "Any" },
  { value: "STAGING", label: "Staging" },
  { value: "PRODUCTION", label: "Production" },
];

/** An empty name is kept, for the server to refuse: dropping it could drop the limit. */
const commaList = (text = "") => (text.trim() ? text.split(",").map((name) => name.trim()) : undefined);

/** The role, rights and limit that grants and tokens share. `read` throws for labels that cannot be used. */
export function useRoleFields<Role extends keyof typeof roleLabels>(roles: [Role, ...Role[]]) {
  const [role, setRole] = useState(roles[0]);
  const [chosen, setChosen] = useState<{ logs?: boolean; shell?: boolean }>({});
  const [type, setType] = useState("");
  const [names, setNames] = useState<Record<string, string>>({});
  const [labels, setLabels] = useState<Pair[]>([]);
  const defaults = { logs: role !== "reporter", shell: role === "admin" };
  const limited = role === "viewer" || role === "operator";

  function read() {
    const limit: Schemas["Limit"] = { environmentTypes: commaList(type), labels: fromPairs(labels, "label") };
    for (const [key] of limitNames) limit[key] = commaList(names[key]);
    return { role, ...chosen, limit: limited ? limit : undefined };
  }

  const right = (name: keyof typeof defaults, label: string) => (
    <Checkbox
      label={label}
      checked={chosen[name] ?? defaults[name]}
      onChange={({ currentTarget: { checked } }) =>
        setChosen({ ...chosen, [name]: checked === defaults[name] ? undefined : checked })
      }
    />
  );

  const fields = (
    <>
      <NativeSelect
        label="Role"
        data={roles.map((value) => ({ value, label: roleLabels[value] }))}
        value={role}
        onChange={({ currentTarget }) => {
          setRole(roles[currentTarget.selectedIndex] ?? roles[0]);
          setChosen({});
        }}
      />
      {role !== "reporter" && (
        <Group gap="lg">
          {right("logs", "Read logs")}
          {right("shell", "Open shells")}
        </Group>
      )}
      {limited && (
        <>
          <div>
            <Input.Label labelElement="div" fw={600}>
              Limit
            </Input.Label>
            <p className="muted">A service must match each field that is filled in. Commas separate alternatives.</p>
          </div>
          <SimpleGrid cols={2} spacing="sm" verticalSpacing="xs">
            <NativeSelect
              label="Environment type"
              data={types}
              value={type}
              onChange={(event) => setType(event.currentTarget.value)}
            />
            {limitNames.map(([key, label]) => (
              <TextInput
                key={key}
                label={label}
                placeholder="Any"
                value={names[key] ?? ""}
                onChange={(event) => setNames({ ...names, [key]: event.currentTarget.value })}
              />
            ))}
          </SimpleGrid>
          <PairsInput label="Labels" noun="label" pairs={labels} onChange={setLabels} />
        </>
      )}
    </>
  );
  return { fields, read };
}
