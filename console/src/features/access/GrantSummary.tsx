import { Group } from "@mantine/core";
import type { Schemas } from "~/api/types";
import { Tag } from "~/ui/Status";
import { Table } from "~/ui/Table";

export const limitNames = [
  ["instances", "Instance"],
  ["projects", "Project"],
  ["argoProjects", "Argo CD project"],
  ["clusters", "Cluster"],
  ["namespaces", "Namespace"],
] as const;

export function LimitSummary({ limit = {} }: { limit?: Schemas["Limit"] }) {
  const parts = [
    { name: "Type", values: limit.environmentTypes?.map((type) => type.toLowerCase()) },
    ...limitNames.map(([key, name]) => ({ name, values: limit[key] })),
    { name: "Label", values: Object.entries(limit.labels ?? {}).map(([key, value]) => `${key}=${value}`) },
  ].filter(({ values }) => values?.length);
  if (parts.length === 0) return "Everything";
  return parts.map(({ name, values }) => (
    <p key={name}>
      <span className="muted">{name}</span> {values?.join(", ")}
    </p>
  ));
}

export function RoleSummary({ role, logs, shell }: Pick<Schemas["APIToken"], "role" | "logs" | "shell">) {
  return (
    <Group gap={6}>
      {role}
      {typeof logs === "boolean" && <Tag>{logs ? "with logs" : "no logs"}</Tag>}
      {typeof shell === "boolean" && <Tag tone={shell ? "warn" : "neutral"}>{shell ? "with shell" : "no shell"}</Tag>}
    </Group>
  );
}

export function HeldGrants({ grants }: { grants: Schemas["Grant"][] }) {
  return (
    <Table label="Grants held">
      <thead>
        <tr>
          <th>Role</th>
          <th>Rights</th>
          <th>Where</th>
          <th>Given by</th>
        </tr>
      </thead>
      <tbody>
        {grants.map(({ source, role, rights, limit }) => (
          <tr key={JSON.stringify([source, limit])}>
            <td className="strong">{role}</td>
            <td>{rights.join(", ")}</td>
            <td className="wrap">
              <LimitSummary limit={limit} />
            </td>
            <td>{source ?? <span className="muted">The token</span>}</td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
