package handler

import (
	"context"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
)

func (s *Server) retainedLogRoutes() {
	handle(s, route{ID: "list-log-retention", Pattern: "GET /log-retention", Right: fleet.RightLogs,
		Summary: "List whose logs are retained, with the limits"},
		func(ctx context.Context, c *call, _ *none) (fleet.LogRetention, error) {
			return s.Archiver.Overview(ctx, c.Scope)
		})
	handle(s, route{ID: "get-log-retention", Pattern: "GET " + servicePath + "/log-retention", Right: fleet.RightLogs,
		Summary: "Describe a service's retained logs"},
		func(ctx context.Context, c *call, in *ServicePath) (fleet.RetainedLogs, error) {
			service, err := s.service(c, *in)
			if err != nil {
				return fleet.RetainedLogs{}, err
			}
			return s.Archiver.Describe(ctx, &service)
		})
	handle(s, route{ID: "set-log-retention", Pattern: "PUT " + servicePath + "/log-retention", Right: fleet.RightOperate,
		Summary: "Turn a service's retained logs on or off"},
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
	handle(s, route{ID: "set-environment-log-retention", Pattern: "PUT /environments/{id}/log-retention", Right: fleet.RightOperate,
		Summary: "Turn an environment's retained logs on or off"},
		func(ctx context.Context, c *call, in *struct {
			IDPath
			Body api.EnvironmentRetention
		},
		) (api.EnvironmentRetention, error) {
			environment, err := s.Index.Environment(c.Scope, in.ID)
			if err != nil {
				return in.Body, err
			}
			c.Audit.Target, c.Audit.Detail = environment.Cluster+"/"+environment.Namespace, "Set to off."
			if in.Body.Enabled {
				c.Audit.Detail = "Set to on."
			}
			return in.Body, s.Archiver.SetEnvironment(ctx, c.Scope, in.ID, in.Body.Enabled)
		})
}
