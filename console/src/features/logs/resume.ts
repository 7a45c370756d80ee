import { toTimestamp } from "~/lib/time";
import type { LogLine } from "./buffer";

/** How far back a reconnect starts, in milliseconds, for pods whose clocks or lines lag behind the newest. */
const overlap = 30_000;

/** Times have up to nine decimals, more than a Date holds. Padded, they compare as text. */
const sortableTime = (time = "") => time.slice(0, 19) + time.slice(20, -1).padEnd(9, "0");

/** How far one container's log has been read. */
interface Position {
  time: string;
  /** How many lines had exactly that time. */
  count: number;
  /** How many of those a reconnect has yet to send again. Unset once the log has moved on. */
  repeats?: number;
}

/**
 * The console's rule for resuming a log. A reconnect asks for a little more than it missed, and the cursor drops the
 * lines that come a second time.
 */
export class LogCursor {
  private newest = "";
  private readonly positions = new Map<string, Position>();

  /** Call it after a break. It gives the address that continues the log first asked for at `address`. */
  resume(address: string): string {
    for (const position of this.positions.values()) position.repeats = position.count;
    if (!this.newest) return address;
    const url = new URL(address);
    url.searchParams.set("since", toTimestamp(Date.parse(this.newest) - overlap));
    url.searchParams.delete("tail");
    return url.href;
  }

  /** Moves past the lines, and gives those that were not read before. */
  advance(lines: LogLine[]): LogLine[] {
    const fresh: LogLine[] = [];
    for (const line of lines) {
      const isNew = this.advanceOne(line);
      if (isNew) fresh.push(line);
    }
    return fresh;
  }

  private advanceOne(line: LogLine): boolean {
    if (line.notice) return true;
    const container = `${line.pod}/${line.container}`;
    const time = sortableTime(line.time);
    const position = this.positions.get(container);
    if (!position || time > position.time) {
      this.positions.set(container, { time, count: 1 });
      if (line.time && line.time > this.newest) this.newest = line.time;
      return true;
    }
    // An older line is a repeat just after a reconnect. At any other time it was written out of order.
    if (time < position.time) return position.repeats === undefined;
    if (position.repeats) {
      position.repeats--;
      return false;
    }
    position.count++;
    return true;
  }
}
