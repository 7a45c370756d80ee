package auth

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
)

// GrantsWithWarnings lists the grants, each with what would keep it from having its effect.
func (a *Authenticator) GrantsWithWarnings(ctx context.Context, x *index.Index) ([]fleet.AccessGrant, error) {
	grants, err := a.store.Grants(ctx)
	for i := range grants {
		a.Warn(&grants[i], x)
	}
	return grants, err
}

// Warn fills in a grant's warnings.
func (a *Authenticator) Warn(grant *fleet.AccessGrant, x *index.Index) {
	known := map[string][]string{}
	for _, cluster := range x.Clusters(fleet.Everything) {
		known["cluster"] = append(known["cluster"], cluster.Name)
	}
	for _, row := range x.InstanceRows() {
		known["instance"], known["project"] = append(known["instance"], row.Settings.Name), append(known["project"], row.Settings.Project)
	}
	check := func(what string, names []string) {
		for _, name := range names {
			if !strings.Contains(name, "{") && !slices.Contains(known[what], name) {
				grant.Warnings = append(grant.Warnings, fmt.Sprintf("There is no %s called %q so far. Letter case counts.", what, name))
			}
		}
	}
	check("cluster", grant.Limit.Clusters)
	check("instance", grant.Limit.Instances)
	check("project", grant.Limit.Projects)
	if warning := a.Provider.AddressWarning(grant); warning != "" {
		grant.Warnings = append(grant.Warnings, warning)
	}
}
