const numbers = new Intl.NumberFormat("en");

export const formatNumber = (value: number) => numbers.format(value);

/** "1 service", "1,200 services". */
export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatNumber(count)} ${count === 1 ? one : many}`;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

const units = [
  ["d", 86400],
  ["h", 3600],
  ["m", 60],
  ["s", 1],
] as const;

/** "3m 20s". Precision is how many units to keep. */
export function formatDuration(seconds: number, precision = 2): string {
  let rest = Math.max(0, Math.floor(seconds));
  const first = units.findIndex(([, size]) => rest >= size);
  if (first < 0) return "0s";
  const parts: string[] = [];
  for (const [unit, size] of units.slice(first, first + precision)) {
    if (rest >= size) parts.push(`${Math.floor(rest / size)}${unit}`);
    rest %= size;
  }
  return parts.join(" ");
}

const moments = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

export const formatMoment = (time: string) => moments.format(new Date(time));

export const secondsBetween = (from: string, to: string) => (Date.parse(to) - Date.parse(from)) / 1000;

/** Shortens commit hashes and digests, and leaves versions whole. It takes comma-joined revisions too. */
export function shortRevision(revision: string): string {
  return revision
    .split(",")
    .map((one) => one.replace(/^(sha256:)?([0-9a-f]{7})(?:[0-9a-f]{33}|[0-9a-f]{57})$/, "$1$2"))
    .join(", ");
}

/** A repository's URL without its scheme and .git. */
export function shortRepository(url: string): string {
  return url
    .replace(/^[a-z+]+:\/\//i, "")
    .replace(/^git@/, "")
    .replace(/\.git\/?$/, "");
}
