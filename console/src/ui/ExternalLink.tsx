import type { ReactNode } from "react";
import { shortRevision } from "~/lib/format";
import { webUrl } from "~/lib/url";

/** A link to another site, or plain text when there is no web address to link to. */
export function ExternalLink({ href, children }: { href: string | undefined; children: ReactNode }) {
  const url = webUrl(href);
  if (!url) return children;
  return (
    <a className="link" href={url} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

export function Revision({ revision, url }: { revision: string | undefined; url?: string }) {
  if (!revision) return <span className="muted">—</span>;
  return (
    <span className="mono" title={revision}>
      <ExternalLink href={url}>{shortRevision(revision)}</ExternalLink>
    </span>
  );
}
