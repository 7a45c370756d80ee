import type { Schemas } from "~/api/types";
import { plainText } from "~/lib/ansi";
import classes from "./Evidence.module.css";

/** Messages and log lines that back a finding, each with its source. */
export function Evidence({ items }: { items: Schemas["Evidence"][] }) {
  return items.map(({ source, text, log }) => (
    <figure key={source + text} className={classes.evidence}>
      <figcaption className={classes.label}>{source}</figcaption>
      {log ? <pre>{text.split("\n").map(plainText).join("\n")}</pre> : <p className="wrap">{text}</p>}
    </figure>
  ));
}

/** The class of a caption, for headings that stand beside evidence. */
export const evidenceLabel = classes.label;
