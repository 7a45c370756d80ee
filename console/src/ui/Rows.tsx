import type { ComponentProps, ReactNode } from "react";
import classes from "./Rows.module.css";

/** A list of rows inside a flush panel. */
export function Rows(props: ComponentProps<"ul">) {
  return <ul className={classes.rows} {...props} />;
}

interface RowProps {
  icon?: ReactNode;
  /** A link in here with the class `rowLink` makes the whole row its target. */
  title: ReactNode;
  end?: ReactNode;
  children?: ReactNode;
}

export function Row({ icon, title, end, children }: RowProps) {
  return (
    <li className={classes.row}>
      {icon && <span className={classes.icon}>{icon}</span>}
      <div className={classes.title}>{title}</div>
      {end && <div className={classes.end}>{end}</div>}
      {children && <div className={classes.detail}>{children}</div>}
    </li>
  );
}

export const rowLink = classes.rowLink;
