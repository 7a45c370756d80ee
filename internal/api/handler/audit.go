package handler

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"log/slog"
	"net/http"
	"reflect"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
	"argosy.example/argosy/internal/store"
)

func auditQuery(f *api.AuditFilter, limit int) store.AuditQuery {
	return store.AuditQuery{Since: f.Since, Until: f.Until, Actors: f.Actor, Actions: f.Action, Targets: f.Target, Results: f.Result, Limit: limit}
}

const (
	auditBatch = 1000
	auditPoll  = 500 * time.Millisecond
	// auditSettling is how long an entry may take to commit after a later one: PostgreSQL numbers them first.
	auditSettling = 10 * time.Second
)

// audit writes the call's entry, if it has one, once.
func (s *Server) audit(ctx context.Context, c *call) {
	entry := c.Audit
	if c.Audit.Action = ""; entry.Action == "" {
		return
	}
	entry.At, entry.Actor, entry.Session = time.Now().UTC(), cmp.Or(c.Name, "anonymous"), c.SessionID
	entry.Target, entry.Detail, entry.Message = text.Shorten(entry.Target, 500), text.Shorten(entry.Detail, 2000), text.Shorten(entry.Message, 2000)
	ctx = context.WithoutCancel(ctx)
	if err := errors.Join(s.Store.Audit(ctx, entry), s.Observer.Note(ctx, entry)); err != nil {
		slog.Error("Could not write to the audit log", append(entry.LogFields(), "error", err)...)
	}
}

func (s *Server) auditRoutes() {
	admin := fleet.RightAdmin
	handle(s, route{ID: "list-audit", Pattern: "GET /audit", Right: admin, Summary: "Read the audit log, newest first"}, s.listAudit)
	handleStream(s, route{ID: "export-audit", Pattern: "GET /audit.csv", Right: admin, Audited: true, Summary: "Export every entry that matches, oldest first"}, "text/csv; charset=utf-8",
		func(ctx context.Context, c *call, in *api.AuditFilter) (func(), error) {
			return func() {
				out := csv.NewWriter(c.Writer)
				defer out.Flush()
				_ = out.Write([]string{"id", "at", "actor", "action", "target", "result", "from", "session", "reason", "detail", "message"}) // the next write fails too
				s.exportAudit(ctx, c, "audit.csv", in, func(e *fleet.AuditEntry) error {
					row := []string{strconv.FormatInt(e.ID, 10), e.At.Format(time.RFC3339Nano), e.Actor, e.Action, e.Target, e.Result, e.From, e.Session, e.Reason, e.Detail, e.Message}
					for i, cell := range row {
						row[i] = text.Cell(cell)
					}
					return out.Write(row)
				})
			}, nil
		})
	handleStream(s, route{ID: "export-audit-json", Pattern: "GET /audit.jsonl", Right: admin, Audited: true, Summary: "Export every entry that matches, one JSON object a line, oldest first"}, "application/jsonl",
		func(ctx context.Context, c *call, in *api.AuditFilter) (func(), error) {
			return func() {
				s.exportAudit(ctx, c, "audit.jsonl", in, func(e *fleet.AuditEntry) error {
					line, err := json.Marshal(e, wireFormat)
					if err == nil {
						_, err = c.Writer.Write(append(text.JSON(line), '\n'))
					}
					return err
				})
			}, nil
		})
	handleStream(s, route{ID: "stream-audit", Pattern: "GET /audit/stream", Right: admin, Stream: true, Event: reflect.TypeFor[fleet.AuditEntry](),
		Summary: `Follow the audit log: server-sent "entry" events, from now unless since or afterId is given`}, "text/event-stream",
		func(ctx context.Context, c *call, in *struct {
			api.AuditFilter
			AfterID int64 `query:"afterId" minimum:"0" doc:"The last entry that the reader has."`
		},
		) (_ func(), err error) {
			query := auditQuery(&in.AuditFilter, auditBatch)
			if query.AfterID = in.AfterID; !c.Request.URL.Query().Has("afterId") && in.Since.IsZero() {
				query.AfterID, err = s.Store.LastAuditID(ctx)
			}
			return func() { s.streamAudit(ctx, c, query) }, err
		})
}

func (s *Server) listAudit(ctx context.Context, _ *call, in *struct {
	api.AuditFilter
	After int64 `query:"after"`
	Limit int   `query:"limit" default:"100" minimum:"1" maximum:"1000"`
},
) (page api.Page[fleet.AuditEntry], err error) {
	query := auditQuery(&in.AuditFilter, in.Limit+1)
	query.BeforeID = in.After
	page.Items, page.Total, err = s.Store.AuditLog(ctx, query)
	if len(page.Items) > in.Limit {
		page.Items = page.Items[:in.Limit]
		page.Next = strconv.FormatInt(page.Items[in.Limit-1].ID, 10)
	}
	return page, err
}

func (s *Server) exportAudit(ctx context.Context, c *call, file string, filter *api.AuditFilter, write func(*fleet.AuditEntry) error) {
	c.Writer.Header().Set("Content-Disposition", `attachment; filename="`+file+`"`)
	if s.Store.EachAuditEntry(ctx, auditQuery(filter, auditBatch), write) != nil {
		panic(http.ErrAbortHandler) // a file that is cut short must not look whole
	}
}

func (s *Server) streamAudit(ctx context.Context, c *call, query store.AuditQuery) {
	ctx, cancel := s.whileAllowed(ctx, c)
	defer cancel()
	events, sent := eventWriter{c.Writer}, map[int64]bool{}
	poll, idle := time.NewTicker(auditPoll), time.NewTicker(keepalive)
	defer poll.Stop()
	defer idle.Stop()
	for err := events.send("start", query.AfterID); err == nil; {
		select {
		case <-ctx.Done():
			return
		case <-idle.C:
			err = events.keepAlive()
		case now := <-poll.C:
			err = s.Store.EachAuditEntry(ctx, query, func(entry *fleet.AuditEntry) (err error) {
				if !sent[entry.ID] {
					sent[entry.ID], err = true, events.send("entry", entry)
				}
				if now.Sub(entry.At) > auditSettling {
					query.AfterID = entry.ID
					delete(sent, entry.ID)
				}
				return err
			})
		}
	}
}
