package cli

import (
	"context"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/fleet"
)

func (a *App) refreshCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "refresh SERVICE…", Short: "Have Argo CD compare with Git now",
		Example: "  argosy refresh payments --hard\n  argosy refresh --env shop",
	}
	f := newActionFlags(command)
	hard := command.Flags().Bool("hard", false, "render the manifests anew, too")
	batch := func() (fleet.BatchOptions, error) {
		return fleet.BatchOptions{Kind: fleet.KindRefresh, Hard: *hard}, nil
	}
	return a.onServices(command, f, batch, func(ctx context.Context, c *client.Client, service *fleet.Service) error {
		request := api.RefreshRequest{Intent: f.Intent, Hard: *hard}
		refreshed, err := c.RefreshService(ctx, service.ServiceKey, request)
		if err != nil {
			return err
		}
		return a.printResult(f.output, refreshed, "%s is %s and %s.", refreshed.Name, refreshed.Sync, refreshed.Health)
	})
}
