import type { ReactNode } from "react";
import classes from "./Table.module.css";

/** A plain table that scrolls sideways when the screen is too narrow for it. */
export function Table({ label, minWidth = 640, children }: { label: string; minWidth?: number; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div className={classes.scroller} tabIndex={0}>
      <table className={classes.table} aria-label={label} style={{ minWidth }}>
        {children}
      </table>
    </div>
  );
}
