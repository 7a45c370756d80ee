import { IconEqualNot } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import { servicePath, serviceRef } from "~/api/fleet";
import type { Schemas } from "~/api/types";
import { shortRevision } from "~/lib/format";
import { groupBy } from "~/lib/maps";
import { ExternalLink } from "~/ui/ExternalLink";
import { StaleTag } from "~/ui/Place";
import { ServiceMark } from "~/ui/Status";
import classes from "./Matrix.module.css";

type Cell = Schemas["VersionCell"];

const groupings = { label: "label", applicationSet: "ApplicationSet", source: "source", name: "name" };

export function Matrix({ matrix, byCluster }: { matrix: Schemas["VersionMatrix"]; byCluster: boolean }) {
  const keyOf = (id: string, type: string, { cluster, unclassified }: { cluster: string; unclassified: boolean }) =>
    `${type} ${unclassified} ${byCluster ? cluster : id}`;
  const columns = [...new Map(matrix.environments.map((column) => [keyOf(column.id, column.type, column), column]))];
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div className={classes.scroller} tabIndex={0}>
      <table className={classes.matrix} aria-label="Versions">
        <thead>
          <tr>
            <th scope="col">Application</th>
            {columns.map(([key, { namespace, cluster, type, unclassified }]) => (
              <th key={key} scope="col">
                <p className="strong truncate">{byCluster ? cluster : namespace}</p>
                <p className="truncate">
                  {!byCluster && `${cluster} · `}
                  {type === "PRODUCTION" && <span className={classes.production}>Production</span>}
                  {type === "STAGING" && (unclassified ? "Unclassified" : "Staging")}
                </p>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {matrix.items.map((row) => {
            const cells = groupBy(row.cells, (cell) => keyOf(cell.environmentId, cell.environmentType, cell));
            const namespaces = new Set(row.cells.map((cell) => cell.environment));
            return (
              <tr key={row.key}>
                <th scope="row" title={`Grouped by ${groupings[row.groupedBy]}`}>
                  {row.name}{" "}
                  {byCluster && namespaces.size === 1 && !namespaces.has(row.name) && (
                    <span className={classes.namespace}>{[...namespaces]}</span>
                  )}
                </th>
                {columns.map(([key]) => {
                  const here = cells.get(key) ?? [];
                  return (
                    <td key={key}>
                      {here.map((cell) => (
                        <Version
                          key={serviceRef(cell.service)}
                          cell={cell}
                          caption={captionOf(cell, here.length > 1, byCluster && namespaces.size > 1)}
                        />
                      ))}
                    </td>
                  );
                })}
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

function Version({ cell, caption }: { cell: Cell; caption?: string }) {
  return (
    <div className={classes.version} data-differs={cell.differs || undefined}>
      <Link
        to={servicePath(cell.service)}
        className="mono truncate"
        title={[cell.service.name, cell.image, cell.revision].filter(Boolean).join("\n")}
      >
        {shortRevision(cell.version) || "Not deployed"}
      </Link>
      {(cell.status !== "success" || cell.problem) && <ServiceMark service={cell} iconOnly />}
      {cell.goingTo && (
        <span className="muted">
          going to <span className="mono">{shortRevision(cell.goingTo)}</span>
        </span>
      )}
      <StaleTag of={cell} />
      {caption && <span className="muted truncate">{caption}</span>}
      {cell.differs && (
        <span className={classes.differs} title={cell.difference}>
          <IconEqualNot size={12} aria-hidden />
          <ExternalLink href={cell.compareUrl}>Differs</ExternalLink>
        </span>
      )}
    </div>
  );
}

/** What tells a version from its neighbours, where its row and column do not. */
function captionOf(cell: Cell, sharesCell: boolean, severalNamespaces: boolean): string | undefined {
  if (sharesCell) return cell.service.name;
  return severalNamespaces ? cell.environment : undefined;
}
