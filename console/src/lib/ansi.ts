// biome-ignore-all lint/suspicious/noControlCharactersInRegex: this file is about control characters

/** A stretch of a line in one style. */
export interface Span {
  text: string;
  /** One of the eight basic colours, which the theme draws. */
  colour?: number;
  bold?: boolean;
}

const sequence = /\x1b\[([0-?]*)[ -/]*([@-~])|\x1b[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]/g;
/** What could hide text, or reorder it. */
const control = /[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** A line without its colours and control sequences. */
export const plainText = (text: string) => text.replace(sequence, "").replace(control, "\ufffd");

/** The basic colour nearest to a true one. Logs pick theirs for a background that may not be this one. */
function nearestColour(red = 0, green = 0, blue = 0): number {
  const threshold = Math.max(red, green, blue) * 0.6;
  return Number(red > threshold) + 2 * Number(green > threshold) + 4 * Number(blue > threshold);
}

function fromPalette(index = 0): number {
  if (index < 16) return index % 8;
  if (index > 231) return 7; // the greys
  const cube = index - 16; // six levels each of red, green and blue
  return nearestColour(Math.floor(cube / 36), Math.floor(cube / 6) % 6, cube % 6);
}

function applyCodes(style: Omit<Span, "text">, parameters: string): Omit<Span, "text"> {
  let { colour, bold } = style;
  const codes = parameters.split(/[;:]/).map(Number);
  for (let i = 0; i < codes.length; i++) {
    const code = codes[i] ?? 0;
    if (code === 0 || code === 39) colour = undefined;
    if (code === 0 || code === 1 || code === 22) bold = code === 1;
    if ((code >= 30 && code <= 37) || (code >= 90 && code <= 97)) colour = code % 10;
    if (code === 38 || code === 48) {
      const indexed = codes[i + 1] === 5;
      if (code === 38)
        colour = indexed ? fromPalette(codes[i + 2]) : nearestColour(codes[i + 2], codes[i + 3], codes[i + 4]);
      i += indexed ? 2 : 4;
    }
  }
  return { colour, bold };
}

/** Splits a line by its colours. Every other control sequence is dropped. */
export function ansiSpans(line: string): Span[] {
  const spans: Span[] = [];
  let style = {};
  let from = 0;
  const add = (text: string) => {
    if (text) spans.push({ ...style, text: text.replace(control, "\ufffd") });
  };
  for (const match of line.matchAll(sequence)) {
    add(line.slice(from, match.index));
    from = match.index + match[0].length;
    if (match[2] === "m") style = applyCodes(style, match[1] ?? "");
  }
  add(line.slice(from));
  return spans;
}
