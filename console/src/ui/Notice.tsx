import { type Icon, IconAlertCircle, IconAlertTriangle, IconCircleCheck, IconInfoCircle } from "@tabler/icons-react";
import type { ReactNode } from "react";
import classes from "./Notice.module.css";
import type { Tone } from "./Status";

const icons: Record<Tone, Icon> = {
  bad: IconAlertCircle,
  warn: IconAlertTriangle,
  good: IconCircleCheck,
  busy: IconInfoCircle,
  neutral: IconInfoCircle,
};

interface NoticeProps {
  tone?: Tone;
  icon?: Icon;
  title?: ReactNode;
  action?: ReactNode;
  role?: "alert" | "status";
  children?: ReactNode;
}

/** A message within a page or a dialog, with an icon and at most one action. */
export function Notice({ tone = "neutral", icon: Glyph = icons[tone], title, action, role, children }: NoticeProps) {
  return (
    <div className={classes.notice} data-tone={tone} role={role}>
      <Glyph size={16} className={classes.icon} aria-hidden />
      <div className={classes.text}>
        {title && <div className="strong">{title}</div>}
        {children}
      </div>
      {action && <div className={classes.action}>{action}</div>}
    </div>
  );
}

/** The server's refusal of a form, in its own words. */
export function FormError({ error }: { error: Error | null }) {
  return (
    error && (
      <Notice tone="bad" role="alert">
        {error.message}
      </Notice>
    )
  );
}
