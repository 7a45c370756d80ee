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
  let [before, after] = [0, 0];
  return diff
    .split("\n")
    .slice(2)
    .flatMap((line): Line[] => {
      const text = line.slice(1);
      if (line[0] === "-") return [{ kind: "removed", text, before: ++before }];
      if (line[0] === "+") return [{ kind: "added", text, after: ++after }];
      return line[0] === " " ? [{ kind: "same", text, before: ++before, after: ++after }] : [];
    });
}

export function diffRows(lines: Line[], split: boolean, opened: ReadonlySet<number>): CodeRow[] {
  const rows: CodeRow[] = [];
  const show = (run: Line[]) => {
    for (const line of run) rows.push(split ? { removed: line, added: line } : { line });
  };
  for (let start = 0, end = 0; start < lines.length; start = end) {
    const same = lines[start]?.kind === "same";
    while (end < lines.length && (lines[end]?.kind === "same") === same) end++;
    const run = lines.slice(start, end);
    const [head, tail] = [start === 0 ? 0 : context, end === lines.length ? 0 : context];
    if (same && run.length > head + tail + 1 && !opened.has(start)) {
      show(run.slice(0, head));
      rows.push({ fold: start, count: run.length - head - tail });
      show(run.slice(run.length - tail));
    } else if (same || !split) {
      show(run);
    } else {
      const [removed, added] = [
        run.filter((line) => line.kind === "removed"),
        run.filter((line) => line.kind === "added"),
      ];
      for (let i = 0; i < Math.max(removed.length, added.length); i++)
        rows.push({ removed: removed[i], added: added[i] });
    }
  }
  return rows;
}
