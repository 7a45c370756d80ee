package cli

import (
	"context"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/fleet"
)

func (a *App) cancelCommand() *cobra.Command {
	command := &cobra.Command{Use: "cancel SERVICE", Short: "Stop the running operation", Example: "  argosy cancel reports\n  argosy cancel reports --run 12"}
	f := newActionFlags(command)
	run := command.Flags().Int("run", 0, "cancel only if this run is still the one running")
	return a.onService(command, func(ctx context.Context, c *client.Client, service *fleet.Service, _ []string) error {
		if command.Flags().Changed("run") && *run < 1 {
			return usagef("Runs are numbered from 1.")
		}
		request := api.CancelRequest{Intent: f.Intent, Run: *run}
		after, err := c.Cancel(ctx, service.ServiceKey, request)
		if err != nil {
			return err
		}
		return a.printResult(f.output, after, "Argo CD is stopping the operation on %s.", service.Name)
	})
}
