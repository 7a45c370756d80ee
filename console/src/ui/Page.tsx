import { useDocumentTitle } from "@mantine/hooks";
import { IconChevronRight } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useId } from "react";
import classes from "./Page.module.css";

interface PageProps {
  title: string;
  /** The pages above this one, outermost first. */
  trail?: { label: string; to: string }[];
  badges?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  /** "fill" takes the window's height, for a child that scrolls by itself. "narrow" suits forms. */
  layout?: "wide" | "narrow" | "fill";
  children: ReactNode;
}

/** A page's heading and body. It sets the window's title too. */
export function Page({ title, trail, badges, description, actions, layout = "wide", children }: PageProps) {
  useDocumentTitle(`${title} · Argosy`);
  return (
    <div className={classes.page} data-layout={layout}>
      <div className={classes.head}>
        {trail && (
          <nav aria-label="Breadcrumb" className={classes.trail}>
            {trail.map(({ label, to }) => (
              <span key={to + label}>
                <Link to={to} activeOptions={{ exact: true }}>
                  {label}
                </Link>
                <IconChevronRight size={12} aria-hidden />
              </span>
            ))}
          </nav>
        )}
        <div className={classes.heading}>
          <div className={classes.title}>
            <h1>{title}</h1>
            {badges}
          </div>
          {description && <div className={classes.description}>{description}</div>}
        </div>
        {actions && <div className={classes.actions}>{actions}</div>}
      </div>
      {children}
    </div>
  );
}

interface PanelProps {
  title?: string;
  /** A count or remark beside the title. */
  note?: ReactNode;
  actions?: ReactNode;
  /** Lets rows or a table reach the panel's edges. */
  flush?: boolean;
  children: ReactNode;
}

/** A titled box within a page. */
export function Panel({ title, note, actions, flush = false, children }: PanelProps) {
  const id = useId();
  return (
    <section className={classes.panel} aria-labelledby={title && id}>
      {title && (
        <div className={classes.panelHead}>
          <h2 id={id}>{title}</h2>
          <span className="muted numeric">{note}</span>
          <div className={classes.panelActions}>{actions}</div>
        </div>
      )}
      {flush ? children : <div className={classes.panelBody}>{children}</div>}
    </section>
  );
}

/** A main column and a side column, which stack on a narrow screen. */
export function Columns({ aside, children }: { aside: ReactNode; children: ReactNode }) {
  return (
    <div className={classes.columns}>
      <div>{children}</div>
      <div>{aside}</div>
    </div>
  );
}

/** A row of search and filter controls. */
export function Toolbar({ children }: { children: ReactNode }) {
  return <div className={classes.toolbar}>{children}</div>;
}
