package cli

import (
	"context"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/fleet"
)

func (a *App) rollbackCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "rollback SERVICE…", Short: "Go back to an earlier run; hooks are skipped",
		Example: `  argosy rollback payments --pause-auto-sync --wait
  argosy rollback payments --to 41 --reason 'Errors since run 42'`,
	}
	f, flags := newActionFlags(command), command.Flags()
	f.addWait(command)
	var request api.RollbackRequest
	flags.IntVar(&request.To, "to", 0, "the run to go back to (default: the last successful one with another revision)")
	flags.BoolVar(&request.PauseAutoSync, "pause-auto-sync", false, "turn auto-sync off first, until 'argosy resume'")
	flags.BoolVar(&request.Prune, "prune", false, "delete the resources that the earlier revision does not define")

	batch := func() (fleet.BatchOptions, error) {
		options := fleet.BatchOptions{Kind: fleet.KindRollback, PauseAutoSync: request.PauseAutoSync, Prune: request.Prune}
		if flags.Changed("to") {
			return options, usagef("--to works on one service at a time: each has its own run numbers.")
		}
		return options, nil
	}
	return a.onServices(command, f, batch, func(ctx context.Context, c *client.Client, service *fleet.Service) error {
		if flags.Changed("to") && request.To < 1 {
			return usagef("Runs are numbered from 1. 'argosy run list %s' shows them.", service.Name)
		}
		request.Intent = f.Intent
		progress, err := confirmed(ctx, a, &request.Intent, func() (api.Progress, error) {
			return c.Rollback(ctx, service.ServiceKey, request)
		})
		if err != nil {
			return err
		}
		return a.report(ctx, c, f, progress)
	})
}
