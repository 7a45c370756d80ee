import { Button, Skeleton } from "@mantine/core";
import { type Icon, IconAlertTriangle, IconLock, IconSearchOff } from "@tabler/icons-react";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { errorCode } from "~/api/errors";
import { toTimestamp } from "~/lib/time";
import { Notice } from "./Notice";
import classes from "./States.module.css";
import type { Tone } from "./Status";
import { Ago } from "./Time";

const widths = ["42%", "68%", "55%", "74%", "38%", "61%", "48%", "70%"];

/** A skeleton that holds the place of content on its way. */
export function Loading({ rows = 4, inset = false }: { rows?: number; inset?: boolean }) {
  return (
    <div role="status" aria-label="Loading" className={classes.loading} data-inset={inset || undefined}>
      {widths.slice(0, rows).map((width) => (
        <Skeleton key={width} height={12} width={width} />
      ))}
    </div>
  );
}

interface EmptyProps {
  icon: Icon;
  title: string;
  tone?: Tone;
  action?: ReactNode;
  children?: ReactNode;
}

/** Stands where content would be, and says why there is none. */
export function Empty({ icon: Glyph, title, tone = "neutral", action, children }: EmptyProps) {
  return (
    <div className={classes.empty}>
      <span className={classes.glyph} data-tone={tone}>
        <Glyph size={20} stroke={1.6} aria-hidden />
      </span>
      <p className={classes.title}>{title}</p>
      {children && <div className={classes.explanation}>{children}</div>}
      {action && <div className={classes.action}>{action}</div>}
    </div>
  );
}

/** A request that gave nothing to show. Forbidden and missing read differently from broken. */
export function Failed({ error, retry }: { error: Error; retry?: () => void }) {
  return (
    <div role="alert">
      <FailureMessage error={error} retry={retry} />
    </div>
  );
}

function FailureMessage({ error, retry }: { error: Error; retry?: () => void }) {
  switch (errorCode(error)) {
    case "forbidden":
      return (
        <Empty icon={IconLock} title="You do not have access to this">
          {error.message}
        </Empty>
      );
    case "not-found":
      return (
        <Empty icon={IconSearchOff} title="Not found">
          {error.message}
        </Empty>
      );
    default:
      return (
        <Empty
          icon={IconAlertTriangle}
          tone="bad"
          title="This could not be loaded"
          action={retry && <Button onClick={retry}>Try again</Button>}
        >
          {error.message}
        </Empty>
      );
  }
}

/** Says how old the data is when refreshing it has failed. */
export function Outdated({ query }: { query: UseQueryResult<unknown> }) {
  if (!query.isRefetchError) return null;
  return (
    <Notice tone="warn" action={<Button onClick={() => query.refetch()}>Try again</Button>}>
      Last updated <Ago time={toTimestamp(query.dataUpdatedAt)} />. {query.error.message}
    </Notice>
  );
}

interface LoadedProps<Data> {
  query: UseQueryResult<Data>;
  rows?: number;
  children: (data: Data) => ReactNode;
}

/** Gives a query its loading, forbidden, failed and stale states, and its data to the children. */
export function Loaded<Data>({ query, rows, children }: LoadedProps<Data>) {
  const code = errorCode(query.error);
  if (query.error && (query.data === undefined || code === "forbidden" || code === "not-found")) {
    return <Failed error={query.error} retry={() => query.refetch()} />;
  }
  if (query.data === undefined) return <Loading rows={rows} />;
  return (
    <>
      <Outdated query={query} />
      {children(query.data)}
    </>
  );
}
