package handler

import (
	"context"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
)

// IDPath is the path of something that has an id.
type IDPath struct {
	ID string `path:"id"`
}

func (s *Server) environmentRoutes() {
	handle(s, route{ID: "list-environments", Pattern: "GET /environments", Right: fleet.RightRead,
		Summary: "List the environments of the services that match"},
		func(_ context.Context, c *call, filter *fleet.Filter) (api.List[fleet.Environment], error) {
			if err := filter.Check(); err != nil {
				return api.List[fleet.Environment]{}, err
			}
			return api.ListOf(s.Index.Environments(c.Scope, filter)), nil
		})
	handle(s, route{ID: "get-environment", Pattern: "GET /environments/{id}", Right: fleet.RightRead, Summary: "Get an environment"},
		func(_ context.Context, c *call, in *IDPath) (fleet.Environment, error) {
			return s.Index.Environment(c.Scope, in.ID)
		})
	handle(s, route{ID: "describe-environment", Pattern: "PUT /environments/{id}", Right: fleet.RightOperate,
		Summary: "Set an environment's description and labels"}, s.describeEnvironment)
	handle(s, route{ID: "classify-environment", Pattern: "PUT /environments/{id}/class", Right: fleet.RightAdmin, Revokes: true,
		Summary: "Say whether an environment is production"}, s.classifyEnvironment)
}

func (s *Server) describeEnvironment(ctx context.Context, c *call, in *struct {
	IDPath
	Body api.EnvironmentEdit
},
) (fleet.Environment, error) {
	environment, err := s.Environments.Describe(ctx, c.Caller, in.ID, in.Body)
	if environment.ID != "" {
		c.Audit.Target = environment.Cluster + "/" + environment.Namespace
	}
	return environment, err
}

func (s *Server) classifyEnvironment(ctx context.Context, c *call, in *struct {
	IDPath
	Body api.EnvironmentClass
},
) (fleet.Environment, error) {
	c.Audit.Detail = in.Body.Class
	environment, err := s.Environments.Classify(ctx, in.ID, in.Body)
	if environment.ID != "" {
		c.Audit.Target = environment.Cluster + "/" + environment.Namespace
	}
	return environment, err
}
