import { ansiSpans, plainText, type Span } from "~/lib/ansi";

const grey = 0;
const red = 1;
const green = 2;
const yellow = 3;
const levelKeys = ["level", "severity", "lvl", "log.level"];
const messageKeys = ["msg", "message"];

function parseObject(text: string): Record<string, unknown> | undefined {
  // JSON.parse would round a long id, and a wrong id is worse than a raw line.
  if (text[0] !== "{" || /[:[,]\s*-?\d{16}/.test(text)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const show = (value: unknown) =>
  plainText(typeof value === "string" ? value.replaceAll("\n", " ⏎ ") : JSON.stringify(value));

function levelColour(level: string): number {
  if (/ERR|FATAL|CRIT|PANIC/.test(level)) return red;
  if (level.startsWith("WARN")) return yellow;
  return level === "INFO" ? green : grey;
}

/** Gives a JSON line as its level, its message and then its other fields, and any other line in its colours. */
export function formatLine(text: string, formatJson: boolean): Span[] {
  const fields = formatJson ? parseObject(text) : undefined;
  if (!fields || Object.keys(fields).length === 0) return ansiSpans(text);
  const level = levelKeys.find((key) => key in fields);
  const message = messageKeys.find((key) => key in fields);
  const spans: Span[] = [];
  if (level) {
    const word = show(fields[level]).toUpperCase();
    spans.push({ text: `${word.padEnd(5)} `, bold: true, colour: levelColour(word) });
  }
  if (message) spans.push({ text: `${show(fields[message])}  ` });
  for (const [key, value] of Object.entries(fields)) {
    if (key !== level && key !== message)
      spans.push({ text: `${plainText(key)}=`, colour: grey }, { text: `${show(value)} ` });
  }
  return spans;
}
