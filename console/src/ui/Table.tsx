import type { CSSProperties, ReactNode } from "react";
import classes from "./Table.module.css";

interface TableProps {
  label: string;
  minWidth?: number;
  /** On a phone each row wraps, with its last cell on a line of its own. For cells that need no heading. */
  wraps?: boolean;
  children: ReactNode;
}

/** A plain table that scrolls sideways when the screen is too narrow for it. */
export function Table({ label, minWidth = 640, wraps, children }: TableProps) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div className={classes.scroller} tabIndex={0}>
      <table
        className={classes.table}
        aria-label={label}
        data-wraps={wraps}
        style={{ "--least": `${minWidth}px` } as CSSProperties}
      >
        {children}
      </table>
    </div>
  );
}
