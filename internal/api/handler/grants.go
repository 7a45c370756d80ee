package handler

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
)

// UserAccess is what a user may do.
type UserAccess struct {
	User     string              `json:"user"`
	Known    bool                `json:"known" doc:"They have signed in, so their groups are known."`
	Groups   []string            `json:"groups"`
	Grants   []fleet.Grant       `json:"grants" doc:"With placeholders filled in. They add up."`
	Services map[fleet.Right]int `json:"services" doc:"On how many services they have read, logs, operate and shell."`
	Total    int                 `json:"total" doc:"How many services there are."`
}

type accessQuery struct {
	User   string   `query:"user" maxLength:"300"`
	Groups []string `query:"group,explode" maxItems:"100" doc:"Suppose that they are in these groups too."`
}

func (s *Server) grantRoutes() {
	admin := fleet.RightAdmin
	handle(s, route{ID: "list-grants", Pattern: "GET /grants", Right: admin, Summary: "List the grants"},
		func(ctx context.Context, _ *call, _ *none) (List[fleet.AccessGrant], error) {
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
		func(ctx context.Context, _ *call, _ *none) (List[fleet.Person], error) {
			return listed(s.Store.People(ctx))
		})
	handle(s, route{ID: "get-user-access", Pattern: "GET /access", Right: admin, Summary: "Tell what a user, or a member of some groups, may do"}, s.userAccess)
}

func (s *Server) userAccess(ctx context.Context, _ *call, in *accessQuery) (UserAccess, error) {
	person := fleet.Person{Name: strings.TrimSpace(in.User)}
	if person.Name == "" && len(in.Groups) == 0 {
		return UserAccess{}, fleet.Errorf(fleet.Invalid, "Name a user or a group.")
	}
	people, err := s.Store.People(ctx)
	if err != nil {
		return UserAccess{}, err
	}
	at := slices.IndexFunc(people, func(p fleet.Person) bool { return strings.EqualFold(p.Name, person.Name) })
	if at >= 0 {
		person = people[at]
	}
	person.Groups = append(person.Groups, in.Groups...)
	caller, err := s.Auth.CallerOf(ctx, &person)
	access := UserAccess{
		User: person.Name, Known: at >= 0, Groups: person.Groups, Grants: caller.Grants,
		Services: map[fleet.Right]int{}, Total: len(s.Index.Select(fleet.Everything, &index.Filter{})),
	}
	for _, right := range []fleet.Right{fleet.RightRead, fleet.RightLogs, fleet.RightOperate, fleet.RightShell} {
		access.Services[right] = len(s.Index.Select(caller.Scope(right), &index.Filter{}))
	}
	return access, err
}
