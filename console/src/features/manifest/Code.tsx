import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useMemo, useRef, useState } from "react";
import { plural } from "~/lib/format";
import { type CodeRow, diffRows, type Line, parseDiff } from "./diff";
import classes from "./Manifest.module.css";

export function Code({ label, text }: { label: string; text: string }) {
  const lines = useMemo(() => text.trimEnd().split("\n"), [text]);
  return (
    <Lines
      label={label}
      count={lines.length}
      row={(i) => <Cell line={{ kind: "same", text: lines[i] ?? "" }} numbers={[i + 1]} />}
    />
  );
}

export function Diff({ diff, split }: { diff: string; split: boolean }) {
  const [opened, setOpened] = useState<ReadonlySet<number>>(new Set());
  const rows = useMemo(() => diffRows(parseDiff(diff), split, opened), [diff, split, opened]);
  function render(row: CodeRow) {
    if ("fold" in row) {
      return (
        <button type="button" className={classes.fold} onClick={() => setOpened(new Set(opened).add(row.fold))}>
          Show {plural(row.count, "unchanged line")}
        </button>
      );
    }
    if ("line" in row) return <Cell line={row.line} numbers={[row.line.before, row.line.after]} />;
    return (
      <>
        <Cell line={row.removed} numbers={[row.removed?.before]} />
        <Cell line={row.added} numbers={[row.added?.after]} />
      </>
    );
  }
  return (
    <>
      <div className={classes.sides} data-split={split || undefined}>
        <span>− Live, in the cluster</span>
        <span>+ Target, in Git</span>
      </div>
      <Lines label="Diff" count={rows.length} row={(i) => render(rows[i] as CodeRow)} />
    </>
  );
}

/** A manifest may have tens of thousands of lines, so a long one holds only those in view. */
function Lines({ label, count, row }: { label: string; count: number; row: (index: number) => ReactNode }) {
  const scroller = useRef<HTMLDivElement>(null);
  // A short one is all there, for the browser's own search.
  const virtual = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => 19,
    overscan: count < 600 ? count : 40,
  });
  const items = virtual.getVirtualItems();
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section ref={scroller} className={`mono ${classes.code}`} aria-label={label} tabIndex={0}>
      <div style={{ minHeight: virtual.getTotalSize(), paddingTop: items[0]?.start }}>
        {items.map(({ index }) => (
          <div key={index} data-index={index} ref={virtual.measureElement} className={classes.row}>
            {row(index)}
          </div>
        ))}
      </div>
    </section>
  );
}

const signs = { same: "", removed: "−", added: "+" };

function Cell({ line, numbers }: { line?: Line; numbers: (number | undefined)[] }) {
  return (
    <div className={classes.cell} data-kind={line?.kind ?? "absent"}>
      <span className={classes.number}>{numbers[0]}</span>
      {numbers.length > 1 && <span className={classes.number}>{numbers[1]}</span>}
      <span className={classes.sign}>{line && signs[line.kind]}</span>
      <span className={classes.text}>{line && <Yaml text={line.text} />}</span>
    </div>
  );
}

const entry = /^(\s*(?:- )*)(?:([\w./-]+|"[^"]*")(:)(?= |$))?(.*)$/s;
const literal = /^ ?(-?[\d.]+|true|false|null|\{\}|\[\]|[|>][-+]?)$/;

function Yaml({ text }: { text: string }) {
  const [, indent, key, colon, value = ""] = entry.exec(text) ?? [];
  return (
    <>
      {indent}
      <span className={classes.key}>{key}</span>
      {colon}
      <span className={literal.test(value) ? classes.literal : undefined}>{value}</span>
    </>
  );
}
