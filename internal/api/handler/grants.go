package handler

import (
	"context"
	"net/http"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
)

func (s *Server) grantRoutes() {
	admin := fleet.RightAdmin
	handle(s, route{ID: "list-grants", Pattern: "GET /grants", Right: admin, Summary: "List the grants"},
		func(ctx context.Context, _ *call, _ *none) (api.List[fleet.AccessGrant], error) {
			return listed(s.Auth.GrantsWithWarnings(ctx, s.Index))
		})
	handle(s, route{ID: "add-grant", Pattern: "POST /grants", Right: admin, Status: http.StatusCreated, Revokes: true,
		Summary: "Give a role to groups or users"},
		func(ctx context.Context, c *call, in *struct{ Body fleet.AccessGrant }) (fleet.AccessGrant, error) {
			err := s.Auth.AddGrant(ctx, &in.Body)
			c.Audit.Target, c.Audit.Detail = in.Body.Name, in.Body.String()
			s.Auth.Warn(&in.Body, s.Index)
			return in.Body, err
		})
	handleEmpty(s, route{ID: "remove-grant", Pattern: "DELETE /grants/{name}", Right: admin, Revokes: true,
		Summary: "Remove a grant, and end the streams and shells that need it"},
		func(ctx context.Context, c *call, in *NamePath) error {
			grant, err := s.Auth.RemoveGrant(ctx, in.Name)
			if err == nil {
				c.Audit.Detail = grant.String()
			}
			return err
		})
	handle(s, route{ID: "list-people", Pattern: "GET /people", Right: admin,
		Summary: "List those who have signed in through OIDC, the latest first"},
		func(ctx context.Context, _ *call, _ *none) (api.List[fleet.Person], error) {
			return listed(s.Auth.People(ctx))
		})
	handle(s, route{ID: "get-user-access", Pattern: "GET /access", Right: admin,
		Summary: "Tell what a user, or a member of some groups, may do"},
		func(ctx context.Context, _ *call, in *api.AccessQuery) (api.UserAccess, error) {
			return s.Auth.UserAccess(ctx, s.Index, in)
		})
}
