import type { Schemas } from "~/api/types";
import { plainText } from "~/lib/ansi";

export type LogLine = Schemas["LogLine"];

/** A run of lines. A full one never changes, so it is searched and drawn only once. */
export interface Block {
  id: number;
  lines: LogLine[];
}

export interface Snapshot {
  blocks: Block[];
  /** Lines received in all, and those of them that were let go. */
  received: number;
  discarded: number;
}

const blockLines = 100;
const maxLines = 100_000;
const maxCharacters = 64_000_000;

const size = (lines: LogLine[]) => lines.reduce((sum, line) => sum + line.text.length, 0);

export class LogBuffer {
  private full: Block[] = [];
  private open: LogLine[] = [];
  private received = 0;
  private discarded = 0;
  private characters = 0;

  add(line: LogLine) {
    this.received++;
    this.characters += line.text.length;
    if (this.open.push(line) < blockLines) return;
    this.full.push({ id: this.received / blockLines - 1, lines: this.open });
    this.open = [];
    while (this.full.length * blockLines > maxLines || this.characters > maxCharacters) {
      this.characters -= size(this.full.shift()?.lines ?? []);
      this.discarded += blockLines;
    }
  }

  snapshot(): Snapshot {
    const last = this.open.length > 0 ? [{ id: Math.floor(this.received / blockLines), lines: [...this.open] }] : [];
    return { blocks: [...this.full, ...last], received: this.received, discarded: this.discarded };
  }
}

const searched = new WeakMap<Block, { text: string; found: Block }>();

/** Keeps the lines that hold the text, in any letter case, and Argosy's notices. */
export function search(blocks: Block[], text: string): Block[] {
  if (text === "") return blocks;
  const wanted = text.toLowerCase();
  const matches = (line: LogLine) =>
    line.notice || (line.text.includes("\x1b") ? plainText(line.text) : line.text).toLowerCase().includes(wanted);
  return blocks.flatMap((block) => {
    let known = searched.get(block);
    if (known?.text !== text) {
      known = { text, found: { id: block.id, lines: block.lines.filter(matches) } };
      searched.set(block, known);
    }
    return known.found.lines.length > 0 ? [known.found] : [];
  });
}
