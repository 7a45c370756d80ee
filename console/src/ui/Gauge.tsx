import classes from "./Gauge.module.css";
import type { Measure, Usage } from "./measures";

const nearLimit = 0.9;

/** What is in use, and a bar of it against the limit, or the request where there is none. */
export function Gauge({ measure: { of, format }, usage }: { measure: Measure; usage: Usage | undefined }) {
  const { used, request, limit } = usage ? of(usage) : {};
  if (used === undefined) return <span className="muted">Not measured</span>;
  const scale = limit ?? request;
  const share = scale && `${Math.round((100 * used) / scale)}% of the ${limit ? "limit" : "request"}, ${format(scale)}`;
  const tone = scale && used > nearLimit * scale ? (limit ? "bad" : "warn") : "busy";
  return (
    <span className={classes.gauge}>
      <span className="numeric">{format(used)}</span>
      {scale && share && (
        <span className={classes.bar} data-tone={tone} role="img" aria-label={share} title={share}>
          <span style={{ width: `${Math.min(100, (100 * used) / scale)}%` }} />
        </span>
      )}
    </span>
  );
}
