package handler

import (
	"context"
	"strings"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
)

// IDPath is the path of something that has an id.
type IDPath struct {
	ID string `path:"id"`
}

func (s *Server) environmentRoutes() {
	handle(s, route{ID: "list-environments", Pattern: "GET /environments", Right: fleet.RightRead, Summary: "List the environments of the services that match"},
		func(_ context.Context, c *call, filter *fleet.Filter) (api.List[fleet.Environment], error) {
			if err := filter.Check(); err != nil {
				return api.List[fleet.Environment]{}, err
			}
			return api.ListOf(s.Index.Environments(c.Scope, filter)), nil
		})
	handle(s, route{ID: "get-environment", Pattern: "GET /environments/{id}", Right: fleet.RightRead, Summary: "Get an environment"},
		func(_ context.Context, c *call, in *IDPath) (fleet.Environment, error) {
			return s.environment(c.Scope, in.ID)
		})
	handle(s, route{ID: "describe-environment", Pattern: "PUT /environments/{id}", Right: fleet.RightOperate, Summary: "Set an environment's description and labels"}, s.describeEnvironment)
}

func (s *Server) environment(scope fleet.Scope, id string) (fleet.Environment, error) {
	for _, environment := range s.Index.Environments(scope, &fleet.Filter{EnvironmentID: []string{id}}) {
		if environment.ID == id {
			return environment, nil
		}
	}
	return fleet.Environment{}, fleet.Errorf(fleet.NotFound, "There is no environment %q. An environment goes with its last service.", id)
}

func (s *Server) describeEnvironment(ctx context.Context, c *call, in *struct {
	IDPath
	Body fleet.EnvironmentNote
},
) (fleet.Environment, error) {
	environment, err := s.environment(c.Scope, in.ID)
	if err != nil {
		return environment, err
	}
	c.Audit.Target = environment.Cluster + "/" + environment.Namespace
	if whole, _ := s.environment(fleet.Everything, in.ID); whole.Services > environment.Services {
		return environment, fleet.Errorf(fleet.Forbidden, "The description concerns the whole environment, and %s may operate only a part of it.", c.Name)
	}
	note := fleet.EnvironmentNote{Description: strings.TrimSpace(in.Body.Description), Labels: map[string]string{}}
	for key, value := range in.Body.Labels {
		if key, value = strings.TrimSpace(key), strings.TrimSpace(value); key == "" || len(key) > 300 || len(value) > 300 {
			return environment, fleet.Errorf(fleet.Invalid, "A label needs a key, and its key and value may each have up to 300 bytes.")
		}
		note.Labels[key] = value
	}
	if err := s.Store.SaveNotes(ctx, s.Index.NoteRows(in.ID, note)); err != nil {
		return environment, err
	}
	return s.environment(c.Scope, in.ID)
}
