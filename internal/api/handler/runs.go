package handler

import (
	"context"
	"encoding/csv"
	"net/http"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/history/runs"
	"argosy.example/argosy/internal/index"
	"argosy.example/argosy/internal/service/versions"
)

// RunFilter picks runs by what they were.
type RunFilter struct {
	Period
	Actor  []string `query:"actor,explode" maxItems:"100"`
	Result []string `query:"result,explode" maxItems:"10" doc:"success, failed, cancelled, running, pending (the end was missed) or dry-run."`
}

// RunPaging picks a page of runs.
type RunPaging struct {
	After string `query:"after" maxLength:"100"`
	Limit int    `query:"limit" default:"50" minimum:"1" maximum:"1000"`
}

func (f *RunFilter) query(paging RunPaging) runs.Query {
	return runs.Query{Since: f.Since, Until: f.Until, Actors: f.Actor, Results: f.Result, After: paging.After, Limit: paging.Limit}
}

// ActivityFilter picks runs across the fleet. Its service filters go by what the services are today.
type ActivityFilter struct {
	index.Filter
	RunFilter
	Service string `query:"service" maxLength:"700" doc:"Only this service, as NAME, APP-NAMESPACE/NAME or INSTANCE/APP-NAMESPACE/NAME."`
}

func (s *Server) activityQuery(c *call, f *ActivityFilter, paging RunPaging) (runs.Query, error) {
	query := f.query(paging)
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
			index.Filter
			versions.Options
		},
		) (versions.VersionMatrix, error) {
			if err := in.Check(); err != nil {
				return versions.VersionMatrix{}, err
			}
			return versions.Build(s.Index.Select(c.Scope, &in.Filter), in.Image, in.Options), nil
		})
}

func (s *Server) listServiceRuns(ctx context.Context, c *call, in *struct {
	ServicePath
	RunFilter
	RunPaging
},
) (runs.RunPage, error) {
	service, err := s.service(c, in.ServicePath)
	if err != nil {
		return runs.RunPage{}, err
	}
	query := in.query(in.RunPaging)
	query.Service = &service
	return s.History.Page(ctx, c.Scope, query)
}

func (s *Server) getRun(ctx context.Context, c *call, in *struct {
	ServicePath
	Number int `path:"number"`
},
) (runs.ServiceRun, error) {
	service, err := s.service(c, in.ServicePath)
	if err != nil {
		return runs.ServiceRun{}, err
	}
	return s.History.Run(ctx, &service, in.Number)
}

func (s *Server) listRuns(ctx context.Context, c *call, in *struct {
	ActivityFilter
	RunPaging
},
) (runs.RunPage, error) {
	query, err := s.activityQuery(c, &in.ActivityFilter, in.RunPaging)
	if err != nil {
		return runs.RunPage{}, err
	}
	return s.History.Page(ctx, c.Scope, query)
}

func (s *Server) exportRuns(ctx context.Context, c *call, in *ActivityFilter) (func(), error) {
	query, err := s.activityQuery(c, in, RunPaging{})
	if err != nil {
		return nil, err
	}
	each, err := s.History.Each(c.Scope, query)
	return func() {
		c.Writer.Header().Set("Content-Disposition", `attachment; filename="runs.csv"`)
		out := csv.NewWriter(c.Writer)
		_ = out.Write(runs.CSVHeader) // the next write fails too
		err := each(ctx, func(run *runs.ServiceRun) error { return out.Write(run.CSVRow()) })
		if out.Flush(); err != nil {
			panic(http.ErrAbortHandler) // a file that is cut short must not look whole
		}
	}, err
}
