package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
)

// complete asks the server for choices. A shell that is waiting is better off with none than an error.
func (a *App) complete(command *cobra.Command, choices func(context.Context, *client.Client) []string) ([]string, cobra.ShellCompDirective) {
	c, err := a.client()
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(command.Context(), 2*time.Second)
	defer cancel()
	found := choices(ctx, c)
	for i := range found {
		found[i] = text.Line(found[i])
	}
	return found, cobra.ShellCompDirectiveNoFileComp
}

func (a *App) completeServices(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	return a.complete(command, func(ctx context.Context, c *client.Client) (names []string) {
		if len(args) > 0 {
			return nil
		}
		slashes := strings.Count(typed, "/")
		keys, _ := c.ServiceKeys(ctx, fleet.Filter{Search: typed[strings.LastIndex(typed, "/")+1:]}, 1000)
		for _, key := range keys {
			names = append(names, []string{key.Name, key.AppNamespace + "/" + key.Name, key.String()}[min(slashes, 2)])
		}
		return slices.Compact(slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, typed) }))
	})
}

// completeNames completes a first argument from a list of names.
func (a *App) completeNames(list lister[string]) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		return a.complete(command, func(ctx context.Context, c *client.Client) []string {
			if len(args) > 0 {
				return nil
			}
			names, _ := list(c, ctx)
			return names
		})
	}
}

var (
	instanceNames = namesOf((*client.Client).Instances, func(i fleet.Instance) string { return i.Name })
	clusterNames  = namesOf((*client.Client).Clusters, func(c fleet.Cluster) string { return c.Name })
	ruleNames     = namesOf((*client.Client).Rules, func(r fleet.Rule) string { return r.Name })
	grantNames    = namesOf((*client.Client).Grants, func(g fleet.AccessGrant) string { return g.Name })
	tokenNames    = namesOf((*client.Client).Tokens, func(t fleet.APIToken) string { return t.Name })
	silenceIDs    = namesOf((*client.Client).Silences, func(s fleet.Silence) string { return s.ID })
)

func namesOf[T any](list lister[T], nameOf func(T) string) lister[string] {
	return func(c *client.Client, ctx context.Context) (names []string, err error) {
		items, err := list(c, ctx)
		for _, item := range items {
			names = append(names, nameOf(item))
		}
		return names, err
	}
}

func (a *App) completeFacet(dimension fleet.Dimension) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		return a.complete(command, func(ctx context.Context, c *client.Client) (values []string) {
			reply, _ := c.Facets(ctx)
			for _, facet := range reply.Facets[dimension] {
				values = append(values, facet.Value)
			}
			return values
		})
	}
}
