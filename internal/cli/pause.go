package cli

import (
	"context"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/fleet"
)

func batchOf(kind string) func() (fleet.BatchOptions, error) {
	return func() (fleet.BatchOptions, error) { return fleet.BatchOptions{Kind: kind}, nil }
}

func (a *App) pauseCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "pause SERVICE…", Short: "Turn auto-sync off, and save its policy",
		Example: "  argosy pause payments --reason 'Incident'\n  argosy pause --cluster prod-eu --yes",
	}
	f := newActionFlags(command)
	return a.onServices(command, f, batchOf(fleet.KindPause), func(ctx context.Context, c *client.Client, service *fleet.Service) error {
		paused, err := c.Pause(ctx, service.ServiceKey, f.Intent)
		if err != nil {
			return err
		}
		if abilities, err := c.Abilities(ctx, service.ServiceKey); err == nil && abilities.PauseOutlook.Holds != "yes" {
			a.notef("Warning: %s %s", abilities.PauseOutlook.Reason, abilities.PauseOutlook.Remedy)
		}
		return a.printResult(f.output, paused, "Auto-sync of %s is paused until 'argosy resume %s'.", paused.Name, paused.ServiceKey)
	})
}

func (a *App) resumeCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "resume SERVICE…", Short: "Put the saved auto-sync policy back",
		Example: "  argosy resume payments\n  argosy resume --flag paused",
	}
	f := newActionFlags(command)
	return a.onServices(command, f, batchOf(fleet.KindResume), func(ctx context.Context, c *client.Client, service *fleet.Service) error {
		if _, canAsk := terminal(a.In); canAsk && !f.Confirm && service.Guarded() && service.Pause != nil && service.Sync != fleet.Synced {
			if err := a.confirm(ctx, "Auto-sync will bring "+service.Name+" back to what Git says, in production."); err != nil {
				return err
			}
		}
		resumed, err := c.Resume(ctx, service.ServiceKey, f.Intent)
		if err != nil {
			return err
		}
		return a.printResult(f.output, resumed, "Auto-sync of %s is on again, with the policy that it had.", resumed.Name)
	})
}
