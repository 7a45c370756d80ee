package handler

import (
	"context"
	"io"
	"reflect"
	"strconv"

	"github.com/go-json-experiment/json"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/audit"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
)

type auditPageInput struct {
	api.AuditFilter
	After int64 `query:"after"`
	Limit int   `query:"limit" default:"100" minimum:"1" maximum:"1000"`
}

type auditStreamInput struct {
	api.AuditFilter
	AfterID int64 `query:"afterId" minimum:"0" doc:"The last entry that the reader has."`
}

func (s *Server) auditRoutes() {
	admin := fleet.RightAdmin
	handle(s, route{ID: "list-audit", Pattern: "GET /audit", Right: admin, Summary: "Read the audit log, newest first"},
		func(ctx context.Context, _ *call, in *auditPageInput) (api.Page[fleet.AuditEntry], error) {
			return s.Audit.Page(ctx, &in.AuditFilter, strconv.FormatInt(in.After, 10), in.Limit)
		})
	handleStream(s, route{ID: "export-audit", Pattern: "GET /audit.csv", Right: admin, Audited: true,
		Summary: "Export every entry that matches, oldest first"}, csvFile, s.exportAuditCSV)
	handleStream(s, route{ID: "export-audit-json", Pattern: "GET /audit.jsonl", Right: admin, Audited: true,
		Summary: "Export every entry that matches, one JSON object a line, oldest first"}, "application/jsonl", s.exportAuditJSON)
	handleStream(s, route{ID: "stream-audit", Pattern: "GET /audit/stream", Right: admin, Stream: true, Event: reflect.TypeFor[fleet.AuditEntry](),
		Summary: `Follow the audit log: server-sent "entry" events, from now unless since or afterId is given`}, eventStream, s.streamAudit)
}

func (s *Server) exportAuditCSV(_ context.Context, _ *call, filter *api.AuditFilter) (stream, error) {
	return csvDownload("audit.csv", audit.CSVHeader, audit.CSVRow, func(ctx context.Context, visit func(*fleet.AuditEntry) error) error {
		return s.Audit.Each(ctx, filter, visit)
	}), nil
}

func (s *Server) exportAuditJSON(_ context.Context, _ *call, filter *api.AuditFilter) (stream, error) {
	return download("audit.jsonl", func(ctx context.Context, out io.Writer) error {
		return s.Audit.Each(ctx, filter, func(entry *fleet.AuditEntry) error {
			line, err := json.Marshal(entry, wireFormat)
			if err == nil {
				_, err = out.Write(append(text.JSON(line), '\n'))
			}
			return err
		})
	}), nil
}

func (s *Server) streamAudit(ctx context.Context, c *call, in *auditStreamInput) (_ stream, err error) {
	if !c.Request.URL.Query().Has("afterId") && in.Since.IsZero() {
		in.AfterID, err = s.Audit.LastID(ctx)
	}
	return stream{write: func(ctx context.Context, out *streamWriter) error {
		if err := out.send("start", in.AfterID); err != nil {
			return err
		}
		return s.Audit.Follow(ctx, &in.AuditFilter, in.AfterID, func(entry *fleet.AuditEntry) error { return out.send("entry", entry) })
	}}, err
}
