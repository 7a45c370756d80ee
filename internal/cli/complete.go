package cli

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api"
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
		query := url.Values{"search": {typed[strings.LastIndex(typed, "/")+1:]}, "limit": {"1000"}}
		keys, _ := client.Items[fleet.ServiceKey](ctx, c, "/services", query)
		for _, key := range keys {
			names = append(names, []string{key.Name, key.AppNamespace + "/" + key.Name, key.String()}[min(slashes, 2)])
		}
		return slices.Compact(slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, typed) }))
	})
}

// completeNames completes a first argument from a list of things that have a name.
func (a *App) completeNames(path string) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		return a.complete(command, func(ctx context.Context, c *client.Client) (names []string) {
			if len(args) > 0 {
				return nil
			}
			items, _ := client.Items[fleet.ServiceKey](ctx, c, path, nil)
			for _, item := range items {
				names = append(names, item.Name)
			}
			return names
		})
	}
}

func (a *App) completeFacet(dimension fleet.Dimension) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		return a.complete(command, func(ctx context.Context, c *client.Client) (values []string) {
			reply, _ := client.Get[api.Facets](ctx, c, "/services/facets", nil)
			for _, facet := range reply.Facets[dimension] {
				values = append(values, facet.Value)
			}
			return values
		})
	}
}
