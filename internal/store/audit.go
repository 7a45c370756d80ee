package store

import (
	"context"
	"time"

	"argosy.example/argosy/internal/fleet"
)

// Audit appends to the audit log.
func (s *Store) Audit(ctx context.Context, entry fleet.AuditEntry) error {
	return s.exec(ctx, `INSERT INTO audit (at, actor, action, target, result, detail) VALUES ($1, $2, $3, $4, $5, $6)`,
		entry.At.UnixMilli(), storable(entry.Actor), entry.Action, storable(entry.Target), entry.Result, encode(entry))
}

// AuditQuery picks entries of the audit log.
type AuditQuery struct {
	Since, Until                      time.Time
	Actors, Actions, Targets, Results []string
	BeforeID                          int64 // 0 starts at the newest
	Limit                             int
}

// AuditLog lists entries, newest first, and counts all that match. It is for admins, who have no limit.
func (s *Store) AuditLog(ctx context.Context, q AuditQuery) (entries []fleet.AuditEntry, total int, err error) {
	var c conditions
	c.addPeriod("at", q.Since, q.Until)
	c.addAnyOf("actor", q.Actors)
	c.addAnyOf("action", q.Actions)
	c.addAnyOf("target", q.Targets)
	c.addAnyOf("result", q.Results)
	if err := s.reader.QueryRowContext(ctx, `SELECT count(*) FROM audit`+c.where(), c.args...).Scan(&total); err != nil {
		return nil, 0, err
	}
	if q.BeforeID > 0 {
		c.add("id < %s", q.BeforeID)
	}
	query := `SELECT detail, id FROM audit` + c.where() + ` ORDER BY id DESC LIMIT ` + c.list(q.Limit)
	entries, err = collect(ctx, s.reader, query, c.args, func(e *fleet.AuditEntry) []any { return []any{jsonColumn{e}, &e.ID} })
	return entries, total, err
}
