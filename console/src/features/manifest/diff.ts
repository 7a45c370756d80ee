/** A line of a diff, with its numbers in the live state (before) and the target (after). */
export interface Line {
  kind: "same" | "removed" | "added";
  text: string;
  before?: number;
  after?: number;
}

/** A row shows one line, a pair side by side, or a fold of unchanged lines that starts at `fold`. */
export type CodeRow = { line: Line } | { removed?: Line; added?: Line } | { fold: number; count: number };

const context = 3;

/** Reads a unified diff that covers the whole file. */
export function parseDiff(diff: string): Line[] {
  const lines: Line[] = [];
  let before = 0;
  let after = 0;
  const body = diff.split("\n").slice(2);
  for (const line of body) {
    const sign = line[0];
    const text = line.slice(1);
    if (sign === "-" || sign === " ") before++;
    if (sign === "+" || sign === " ") after++;
    if (sign === "-") lines.push({ kind: "removed", text, before });
    if (sign === "+") lines.push({ kind: "added", text, after });
    if (sign === " ") lines.push({ kind: "same", text, before, after });
  }
  return lines;
}

/** Lays lines out as rows, and folds each long unchanged stretch that has not been opened. */
export function diffRows(lines: Line[], split: boolean, opened: ReadonlySet<number>): CodeRow[] {
  const rows: CodeRow[] = [];
  const show = (run: Line[]) => {
    for (const line of run) rows.push(split ? { removed: line, added: line } : { line });
  };
  for (let start = 0, end = 0; start < lines.length; start = end) {
    const same = lines[start]?.kind === "same";
    while (end < lines.length && (lines[end]?.kind === "same") === same) end++;
    const run = lines.slice(start, end);
    const head = start === 0 ? 0 : context;
    const tail = end === lines.length ? 0 : context;
    if (same && run.length > head + tail + 1 && !opened.has(start)) {
      show(run.slice(0, head));
      rows.push({ fold: start, count: run.length - head - tail });
      show(run.slice(run.length - tail));
    } else if (same || !split) {
      show(run);
    } else {
      const removed = run.filter((line) => line.kind === "removed");
      const added = run.filter((line) => line.kind === "added");
      for (let i = 0; i < Math.max(removed.length, added.length); i++)
        rows.push({ removed: removed[i], added: added[i] });
    }
  }
  return rows;
}
