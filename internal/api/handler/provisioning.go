package handler

import (
	"context"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
)

type reportInput struct {
	NamePath
	ID   string `path:"id" pattern:"^[A-Za-z0-9_-]{1,64}$" doc:"Chosen by the reconciler, once for each of its runs."`
	Body fleet.ClusterReport
}

type timelinesInput struct {
	NamePath
	Limit int `query:"limit" minimum:"1" maximum:"20" default:"20"`
}

func (s *Server) timelineRoutes() {
	// A run reports every second or so, which would bury the audit log; its timeline is the record.
	handleEmpty(s, route{ID: "report-cluster", Pattern: "PUT /clusters/{name}/reports/{id}", Right: fleet.RightReport, Unaudited: true,
		Summary: "Report a cluster's reconciliation so far"},
		func(ctx context.Context, c *call, in *reportInput) error {
			placement, err := s.Provisioning.ReportAs(ctx, c.Caller, in.Name, in.ID, in.Body)
			if placement != "" {
				c.Audit.Always, c.Audit.Target, c.Audit.Detail = true, in.Name, placement
			}
			return err
		})
	handle(s, route{ID: "list-timelines", Pattern: "GET /clusters/{name}/timelines", Right: fleet.RightRead,
		Summary: "List a cluster's timelines, newest first; hooks' output needs the right to logs"},
		func(ctx context.Context, c *call, in *timelinesInput) (api.List[fleet.Timeline], error) {
			return listed(s.Provisioning.Timelines(ctx, c.Caller, in.Name, in.Limit))
		})
}
