import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "~/api/client";
import { Panel } from "~/ui/Page";
import { Loaded } from "~/ui/States";
import { Tag } from "~/ui/Status";
import { Table } from "~/ui/Table";
import { Ago } from "~/ui/Time";
import { sessionsQuery } from "./queries";
import { RemoveButton } from "./RemoveButton";

// Each browser names those after it too.
const browsers = Object.entries({ "Edg/": "Edge", "Firefox/": "Firefox", "Chrome/": "Chrome", "Safari/": "Safari" });

const clientName = (client: string) => browsers.find(([mark]) => client.includes(mark))?.[1] ?? (client || "Unknown");

export function Sessions({ all }: { all: boolean }) {
  return (
    <Loaded query={useQuery(sessionsQuery(all))}>
      {({ items }) => (
        <Panel title="Sessions" note={items.length} flush>
          <Table label="Sessions" minWidth={760}>
            <thead>
              <tr>
                {all && <th>User</th>}
                <th>Client</th>
                <th>From</th>
                <th>Started</th>
                <th>Ends</th>
                <th style={{ width: 130 }}>Actions</th>
              </tr>
            </thead>
            <tbody>
              {items.map(({ id, user, client, from, createdAt, expiresAt, current }) => (
                <tr key={id}>
                  {all && <td className="strong wrap">{user}</td>}
                  <td className="wrap" title={client}>
                    {clientName(client)} {current && <Tag tone="good">This one</Tag>}
                  </td>
                  <td className="numeric">{from}</td>
                  <td>{createdAt && <Ago time={createdAt} />}</td>
                  <td>
                    <Ago time={expiresAt} />
                  </td>
                  <td>
                    <RemoveButton
                      verb="End"
                      what={`the session ${id}`}
                      send={() => unwrap(api.DELETE("/sessions/{id}", { params: { path: { id } } }))}
                    >
                      {current
                        ? "You are signed out here."
                        : `${user} is signed out there, and its streams and shells end.`}
                    </RemoveButton>
                  </td>
                </tr>
              ))}
            </tbody>
          </Table>
        </Panel>
      )}
    </Loaded>
  );
}
