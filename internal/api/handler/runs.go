package handler

import (
	"context"
	"encoding/csv"
	"net/http"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/history/runs"
	"argosy.example/argosy/internal/service/versions"
)

func runQuery(f *api.RunFilter, paging api.RunPaging) runs.Query {
	return runs.Query{Since: f.Since, Until: f.Until, Actors: f.Actor, Results: f.Result, After: paging.After, Limit: paging.Limit}
}

func (s *Server) activityQuery(c *call, f *api.ActivityFilter, paging api.RunPaging) (runs.Query, error) {
	query := runQuery(&f.RunFilter, paging)
	if query.Filter = f.Filter; f.Service == "" {
		return query, nil
	}
	service, err := s.Index.Resolve(c.Scope, f.Service, true)
	query.Service = &service
	return query, err
}

func (s *Server) runRoutes() {
	read := fleet.RightRead
	handle(s, route{ID: "list-service-runs", Pattern: "GET " + servicePath + "/runs", Right: read, Summary: "List a service's runs, newest first"}, s.listServiceRuns)
	handle(s, route{ID: "get-run", Pattern: "GET " + servicePath + "/runs/{number}", Right: read, Summary: "Get a run"}, s.getRun)
	handle(s, route{ID: "list-runs", Pattern: "GET /runs", Right: read, Summary: "List the fleet's runs, newest first"}, s.listRuns)
	handleStream(s, route{ID: "export-runs", Pattern: "GET /runs.csv", Right: read, Summary: "Export every run that matches"}, "text/csv; charset=utf-8", s.exportRuns)
	handle(s, route{ID: "get-versions", Pattern: "GET /versions", Right: read, Summary: "Tell what runs where"},
		func(_ context.Context, c *call, in *struct {
			fleet.Filter
			api.VersionOptions
		},
		) (api.VersionMatrix, error) {
			if err := in.Check(); err != nil {
				return api.VersionMatrix{}, err
			}
			return versions.Build(s.Index.Select(c.Scope, &in.Filter), in.Image, in.VersionOptions), nil
		})
}

func (s *Server) listServiceRuns(ctx context.Context, c *call, in *struct {
	ServicePath
	api.RunFilter
	api.RunPaging
},
) (api.RunPage, error) {
	service, err := s.service(c, in.ServicePath)
	if err != nil {
		return api.RunPage{}, err
	}
	query := runQuery(&in.RunFilter, in.RunPaging)
	query.Service = &service
	return s.Runs.Page(ctx, c.Scope, query)
}

func (s *Server) getRun(ctx context.Context, c *call, in *struct {
	ServicePath
	Number int `path:"number"`
},
) (api.ServiceRun, error) {
	service, err := s.service(c, in.ServicePath)
	if err != nil {
		return api.ServiceRun{}, err
	}
	return s.Runs.Run(ctx, &service, in.Number)
}

func (s *Server) listRuns(ctx context.Context, c *call, in *struct {
	api.ActivityFilter
	api.RunPaging
},
) (api.RunPage, error) {
	query, err := s.activityQuery(c, &in.ActivityFilter, in.RunPaging)
	if err != nil {
		return api.RunPage{}, err
	}
	return s.Runs.Page(ctx, c.Scope, query)
}

func (s *Server) exportRuns(ctx context.Context, c *call, in *api.ActivityFilter) (func(), error) {
	query, err := s.activityQuery(c, in, api.RunPaging{})
	if err != nil {
		return nil, err
	}
	each, err := s.Runs.Each(c.Scope, query)
	return func() {
		c.Writer.Header().Set("Content-Disposition", `attachment; filename="runs.csv"`)
		out := csv.NewWriter(c.Writer)
		_ = out.Write(runs.CSVHeader) // the next write fails too
		err := each(ctx, func(run *api.ServiceRun) error { return out.Write(runs.CSVRow(run)) })
		if out.Flush(); err != nil {
			panic(http.ErrAbortHandler) // a file that is cut short must not look whole
		}
	}, err
}
