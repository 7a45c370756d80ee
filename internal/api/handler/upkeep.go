package handler

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/server/doctor"
)

func (s *Server) upkeepRoutes() {
	s.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	s.mux.HandleFunc("GET /readyz", s.ready)
	handle(s, route{ID: "list-checks", Pattern: "GET /checks", Right: fleet.RightAdmin, Summary: "Check the database, each instance and each agent now"},
		func(ctx context.Context, _ *call, _ *none) (api.List[api.Check], error) {
			return api.ListOf(doctor.Doctor{Store: s.Store, Index: s.Index, Registry: s.Registry, Clusters: s.Clusters}.Run(ctx)), nil
		})
	handleStream(s, route{ID: "export-backup", Pattern: "GET /backup", Right: fleet.RightAdmin, Audited: true, Summary: "Download a backup of all data, with its secrets encrypted"}, "application/octet-stream",
		func(ctx context.Context, c *call, _ *none) (func(), error) {
			if s.LeaveDemo != nil {
				return nil, fleet.Errorf(fleet.Conflict, "This is the demo, whose data is not kept. Leave it first, with 'argosy demo leave'.")
			}
			return func() {
				c.Writer.Header().Set("Content-Disposition", `attachment; filename="argosy.backup"`)
				if _, err := s.Store.Backup(ctx, c.Writer); err != nil {
					slog.Warn("A backup was cut off", "error", err)
					panic(http.ErrAbortHandler) // a file that is cut short must not look whole
				}
			}, nil
		})
}

func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	if s.Store.Ping(ctx) != nil {
		http.Error(w, "the database does not answer, or has another encryption key", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}
