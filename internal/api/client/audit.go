package client

import (
	"context"
	"io"
	"strconv"

	"github.com/go-json-experiment/json"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
)

// Audit reads the audit log from the newest entry: all, or so many if limit is not 0.
func (c *Client) Audit(ctx context.Context, filter api.AuditFilter, limit int) ([]fleet.AuditEntry, error) {
	return byCursor[fleet.AuditEntry](ctx, c, "/audit", Query(filter), limit)
}

// ExportAudit writes every entry that matches, as "csv" or "jsonl".
func (c *Client) ExportAudit(ctx context.Context, filter api.AuditFilter, format string, out io.Writer) error {
	return c.download(ctx, "/audit."+format, Query(filter), out)
}

// FollowAudit hands each new entry, and its JSON, to each until ctx ends. After a break it goes on from the last one.
func (c *Client) FollowAudit(ctx context.Context, filter api.AuditFilter, each func(fleet.AuditEntry, []byte) error) error {
	query := Query(filter)
	return c.follow(ctx, stream{path: "/audit/stream", query: query, handle: func(event string, data []byte) error {
		if event == "start" {
			query.Set("afterId", string(data))
			return nil
		}
		var entry fleet.AuditEntry
		if err := json.Unmarshal(data, &entry); err != nil {
			return err
		}
		query.Set("afterId", strconv.FormatInt(entry.ID, 10))
		return each(entry, data)
	}})
}
