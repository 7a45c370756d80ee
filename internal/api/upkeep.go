package api

import (
	"context"
	"io"
	"net/http"
	"time"

	"argosy.example/argosy/internal/doctor"
	"argosy.example/argosy/internal/fleet"
)

func (s *Server) upkeepRoutes() {
	s.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	s.mux.HandleFunc("GET /readyz", s.ready)
	handle(s, route{ID: "list-checks", Pattern: "GET /checks", Right: fleet.RightAdmin, Summary: "Check the database, each instance and each agent now"},
		func(ctx context.Context, _ *call, _ *none) (List[doctor.Check], error) {
			return listOf(doctor.Doctor{Store: s.Store, Index: s.Index, Connect: s.Connect, Reach: s.Reach}.Run(ctx)), nil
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
