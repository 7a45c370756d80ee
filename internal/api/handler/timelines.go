package handler

import (
	"context"
	"strings"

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
	handleEmpty(s, route{ID: "report-cluster", Pattern: "PUT /clusters/{name}/reports/{id}", Right: fleet.RightReport, Unaudited: true, Summary: "Report a cluster's reconciliation so far"},
		func(ctx context.Context, c *call, in *reportInput) error {
			// A report may reclassify its cluster.
			if !coversCluster(c.Scope, in.Name, fleet.ClassStaging) || !coversCluster(c.Scope, in.Name, fleet.ClassProduction) {
				return fleet.Errorf(fleet.Forbidden, "%s may not report on the cluster %s. Ask an admin of Argosy for a token that may.", c.Name, in.Name)
			}
			before, _ := s.cluster(fleet.Everything, in.Name) // the zero value stands for none
			err := s.Provisioning.Report(ctx, in.Name, in.ID, in.Body)
			// A class, and the address that maps a destination, decide whose grants reach the cluster's services.
			if after, _ := s.cluster(fleet.Everything, in.Name); after.Name != before.Name || after.Class != before.Class || after.Address != before.Address {
				c.Audit.Action, c.Audit.Target, c.Audit.Detail = c.route.ID, in.Name, strings.TrimSpace(string(after.Class)+" "+after.Address)
			}
			return err
		})
	handle(s, route{ID: "list-timelines", Pattern: "GET /clusters/{name}/timelines", Right: fleet.RightRead, Summary: "List a cluster's timelines, newest first; hooks' output needs the right to logs"},
		func(ctx context.Context, c *call, in *timelinesInput) (api.List[fleet.Timeline], error) {
			cluster, err := s.cluster(c.Scope, in.Name)
			if err != nil {
				return api.List[fleet.Timeline]{}, err
			}
			if !coversCluster(c.Scope, in.Name, cluster.Class) {
				return api.List[fleet.Timeline]{}, fleet.Errorf(fleet.Forbidden, "A timeline concerns the whole cluster, and %s may see only part of it.", c.Name)
			}
			timelines, err := s.Store.Timelines(ctx, in.Name, in.Limit)
			if !coversCluster(c.Caller.Scope(fleet.RightLogs), in.Name, cluster.Class) {
				for _, t := range timelines {
					for i := range t.Steps {
						t.Steps[i].Output, t.Steps[i].Omitted = nil, t.Steps[i].Omitted+len(t.Steps[i].Output)
					}
				}
			}
			return api.ListOf(timelines), err
		})
}

// coversCluster reports whether a scope holds all of a cluster, whatever comes to run on it.
func coversCluster(scope fleet.Scope, cluster string, class fleet.Class) bool {
	var service fleet.Service
	service.Cluster, service.Unclassified = cluster, class != fleet.ClassStaging
	return scope.Covers(&service)
}
