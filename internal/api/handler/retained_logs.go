package handler

import (
	"context"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/service/logs"
)

func (s *Server) retainedLogRoutes() {
	handle(s, route{ID: "list-log-retention", Pattern: "GET /log-retention", Right: fleet.RightLogs, Summary: "List whose logs are retained, with the limits"},
		func(ctx context.Context, c *call, _ *none) (fleet.LogRetention, error) {
			return s.Archiver.Overview(ctx, c.Scope)
		})
	handle(s, route{ID: "get-log-retention", Pattern: "GET " + servicePath + "/log-retention", Right: fleet.RightLogs, Summary: "Describe a service's retained logs"},
		func(ctx context.Context, c *call, in *ServicePath) (fleet.RetainedLogs, error) {
			service, err := s.service(c, *in)
			if err != nil {
				return fleet.RetainedLogs{}, err
			}
			return s.Archiver.Describe(ctx, &service)
		})
	handle(s, route{ID: "set-log-retention", Pattern: "PUT " + servicePath + "/log-retention", Right: fleet.RightOperate, Summary: "Turn a service's retained logs on or off"},
		func(ctx context.Context, c *call, in *struct {
			ServicePath
			Body api.ServiceRetention
		},
		) (api.ServiceRetention, error) {
			c.Audit.Detail = "Set to " + in.Body.Setting + "."
			service, err := s.service(c, in.ServicePath)
			if err != nil {
				return in.Body, err
			}
			return in.Body, s.Archiver.SetService(ctx, service.ID, in.Body.Setting)
		})
	handle(s, route{ID: "set-environment-log-retention", Pattern: "PUT /environments/{id}/log-retention", Right: fleet.RightOperate, Summary: "Turn an environment's retained logs on or off"},
		func(ctx context.Context, c *call, in *struct {
			IDPath
			Body api.EnvironmentRetention
		},
		) (api.EnvironmentRetention, error) {
			environment, err := s.environment(c.Scope, in.ID)
			if err != nil {
				return in.Body, err
			}
			if c.Audit.Target, c.Audit.Detail = environment.Cluster+"/"+environment.Namespace, "Set to off."; in.Body.Enabled {
				c.Audit.Detail = "Set to on."
			}
			return in.Body, s.Archiver.SetEnvironment(ctx, c.Scope, in.ID, in.Body.Enabled)
		})
}

// A logSource hands a log's lines to emit, in batches.
type logSource func(ctx context.Context, emit func([]fleet.LogLine) error) error

// retainedSource gives nil when the request is for Kubernetes' own log.
func (s *Server) retainedSource(ctx context.Context, service *fleet.Service, in *logsInput, q logs.Query) (source logSource, err error) {
	onlyLive := in.Follow || in.Previous
	if in.Source == "retained" && onlyLive {
		return nil, fleet.Errorf(fleet.Invalid, "Retained logs cannot be followed, and already hold previous containers. Leave out follow and previous.")
	}
	if in.Source == "live" || onlyLive || s.Archiver == nil {
		return source, nil
	}
	held, err := s.Archiver.Describe(ctx, service)
	if err != nil || (in.Source == "auto" && !prefersRetained(service, &held, q)) {
		return source, err
	}
	return func(ctx context.Context, emit func([]fleet.LogLine) error) error {
		if err := s.Archiver.Search(ctx, q, emit); err != nil || caveat(&held) == "" {
			return err
		}
		return emit([]fleet.LogLine{{Notice: true, Text: caveat(&held)}})
	}, nil
}

// prefersRetained leaves to Kubernetes what no retained line can answer.
func prefersRetained(service *fleet.Service, held *fleet.RetainedLogs, q logs.Query) bool {
	current := held.Enabled && held.Problem == "" && !held.Limited
	return held.Lines > 0 && (service.Gone || current || q.Since.Before(held.Newest))
}

// caveat says why the newest lines may not be among the retained ones.
func caveat(held *fleet.RetainedLogs) string {
	switch {
	case !held.Enabled && held.Lines == 0:
		return "This service's logs are not retained."
	case !held.Enabled:
		return "This service's logs are no longer collected. The last retained line is from " + held.Newest.Format(time.RFC3339) + "."
	case held.Problem != "":
		return "The newest lines are not being collected. " + held.Problem
	case held.Limited:
		return "Some containers are not being collected, as the instance is at its limit of streams."
	}
	return ""
}
