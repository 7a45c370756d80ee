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

/** Shortens commit hashes and digests, and leaves versions whole. It takes comma-joined revisions too. */
export function shortRevision(revision: string): string {
  return revision.replace(/\b([0-9a-f]{7})(?:[0-9a-f]{57}|[0-9a-f]{33})\b/g, "$1").replace(/, ?/g, ", ");
}

/** A repository's URL without its scheme and .git. */
export function shortRepository(url: string): string {
  return url
    .replace(/^[a-z+]+:\/\//i, "")
    .replace(/^git@/, "")
    .replace(/\.git\/?$/, "");
}

/** Why something cannot be changed in the console, with the remedy. */
export const declaredInConfig = (what: string) =>
  `${what} is declared in the server's config file. Change it there, and restart Argosy.`;
