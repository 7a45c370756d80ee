import type { ReactNode } from "react";
import classes from "./Facts.module.css";

/** A list of names and values. */
export function Facts({ children }: { children: ReactNode }) {
  return <dl className={classes.facts}>{children}</dl>;
}

/** Leaves itself out when it has no value. */
export function Fact({ name, children }: { name: string; children: ReactNode }) {
  if (!children && children !== 0) return null;
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  );
}
