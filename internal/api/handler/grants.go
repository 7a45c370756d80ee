package handler

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
)

func (s *Server) grantRoutes() {
	admin := fleet.RightAdmin
	handle(s, route{ID: "list-grants", Pattern: "GET /grants", Right: admin, Summary: "List the grants"},
		func(ctx context.Context, _ *call, _ *none) (api.List[fleet.AccessGrant], error) {
			return listed(s.Store.Grants(ctx))
		})
	handle(s, route{ID: "add-grant", Pattern: "POST /grants", Right: admin, Status: http.StatusCreated, Revokes: true, Summary: "Give a role to groups or users"},
		func(ctx context.Context, c *call, in *struct{ Body fleet.AccessGrant }) (fleet.AccessGrant, error) {
			grant := &in.Body
			grant.FromFile = false
			err := grant.Normalize()
			if c.Audit.Target, c.Audit.Detail = grant.Name, grant.String(); err == nil {
				err = s.Store.AddGrant(ctx, grant)
			}
			return *grant, err
		})
	handleEmpty(s, route{ID: "remove-grant", Pattern: "DELETE /grants/{name}", Right: admin, Revokes: true, Summary: "Remove a grant, and end the streams and shells that need it"},
		func(ctx context.Context, c *call, in *NamePath) error {
			grant, err := s.Store.RemoveGrant(ctx, in.Name)
			if err == nil {
				c.Audit.Detail = grant.String()
			}
			return err
		})
	handle(s, route{ID: "list-people", Pattern: "GET /people", Right: admin, Summary: "List those who have signed in through OIDC, the latest first"},
		func(ctx context.Context, _ *call, _ *none) (api.List[fleet.Person], error) {
			return listed(s.Store.People(ctx))
		})
	handle(s, route{ID: "get-user-access", Pattern: "GET /access", Right: admin, Summary: "Tell what a user, or a member of some groups, may do"}, s.userAccess)
}

func (s *Server) userAccess(ctx context.Context, _ *call, in *api.AccessQuery) (api.UserAccess, error) {
	person := fleet.Person{Name: strings.TrimSpace(in.User)}
	if person.Name == "" && len(in.Groups) == 0 {
		return api.UserAccess{}, fleet.Errorf(fleet.Invalid, "Name a user or a group.")
	}
	people, err := s.Store.People(ctx)
	if err != nil {
		return api.UserAccess{}, err
	}
	at := slices.IndexFunc(people, func(p fleet.Person) bool { return strings.EqualFold(p.Name, person.Name) })
	if at >= 0 {
		person = people[at]
	}
	person.Groups = append(person.Groups, in.Groups...)
	caller, err := s.Auth.CallerOf(ctx, &person)
	access := api.UserAccess{
		User: person.Name, Known: at >= 0, Groups: person.Groups, Grants: caller.Grants,
		Services: map[fleet.Right]int{}, Total: len(s.Index.Select(fleet.Everything, &fleet.Filter{})),
	}
	for _, right := range []fleet.Right{fleet.RightRead, fleet.RightLogs, fleet.RightOperate, fleet.RightShell} {
		access.Services[right] = len(s.Index.Select(caller.Scope(right), &fleet.Filter{}))
	}
	return access, err
}
