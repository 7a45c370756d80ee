package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/fleet"
)

func (a *App) actionCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "action SERVICE [KIND/NAME [ACTION]]", Short: "List or run Argo CD's actions on a resource",
		Example: "  argosy action payments\n  argosy action payments Deployment/payments restart\n  argosy action web Rollout/web promote-full",
		Args:    cobra.RangeArgs(1, 3),
	}
	f := newActionFlags(command)
	params := command.Flags().StringToString("param", nil, "a parameter of the action, as NAME=VALUE")
	return a.onService(command, func(ctx context.Context, c *client.Client, service *fleet.Service, args []string) error {
		if len(args) == 0 {
			return a.listResourceActions(ctx, c, f.output, service.ServiceKey, "")
		}
		resource, err := fleet.ParseResource(args[0])
		if err != nil {
			return usageError{err}
		}
		if len(args) == 1 {
			return a.listResourceActions(ctx, c, f.output, service.ServiceKey, args[0])
		}
		request := api.ResourceActionRequest{Intent: f.Intent, Resource: resource, Action: args[1], Params: *params}
		after, err := confirmed(ctx, a, &request.Intent, func() (fleet.Service, error) {
			return c.RunResourceAction(ctx, service.ServiceKey, request)
		})
		if err != nil {
			return err
		}
		return a.printResult(f.output, after, "Ran %s on %s.", strings.ToLower(args[1]), args[0])
	})
}

func (a *App) listResourceActions(ctx context.Context, c *client.Client, output *format, key fleet.ServiceKey, only string) error {
	resources, err := c.ResourceActions(ctx, key, only)
	if err != nil {
		return err
	}
	type row struct {
		Name     string            `json:"name"`
		Disabled bool              `json:"disabled"`
		Resource fleet.ResourceRef `json:"resource"`
	}
	var rows []row
	for _, resource := range resources {
		for _, action := range resource.Actions {
			rows = append(rows, row{action.Name, action.Disabled, resource.ResourceRef})
		}
	}
	return printList(a, output, rows, []string{"RESOURCE", "ACTION", "AVAILABLE"}, func(r row) []string {
		return []string{r.Resource.Kind + "/" + r.Resource.Name, r.Name, yesNo(!r.Disabled)}
	})
}
