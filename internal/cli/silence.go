package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/fleet"
)

func (a *App) silenceCommand() *cobra.Command {
	return parentCommand("silence", "Keep alerts from being sent for a while", a.silenceAddCommand(), a.removeCommand("remove ID", "End a silence", silenceIDs, (*client.Client).RemoveSilence),
		listCommand(a, "list", "List the silences that have not ended", (*client.Client).Silences, []string{"ID", "RULE", "SUBJECT", "UNTIL", "AUTHOR", "REASON"}, func(s fleet.Silence) []string {
			return []string{s.ID, cmp.Or(s.Rule, "any"), cmp.Or(s.Subject, "any"), clock(s.Until), s.Author, s.Reason}
		}))
}

func (a *App) silenceAddCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "add [SERVICE | 'instance NAME' | 'cluster NAME'] --for DURATION", Short: "Silence one subject's alerts, one rule's, or all",
		Example: "  argosy silence add payments --for 2h --reason 'Migrating its database'\n  argosy silence add --rule instance-down --for 30m",
		Args:    cobra.MaximumNArgs(1), ValidArgsFunction: a.completeServices,
	}
	output := formatFlag(command)
	var silence fleet.Silence
	var length duration
	command.Flags().StringVar(&silence.Rule, "rule", "", "only this rule's alerts")
	command.Flags().StringVar(&silence.Reason, "reason", "", "why")
	command.Flags().Var(&length, "for", "how long it lasts")
	_ = command.MarkFlagRequired("for")
	command.RunE = a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
		silence.Until = time.Now().Add(time.Duration(length)).UTC()
		if len(args) > 0 {
			silence.Subject = args[0]
		}
		added, err := c.AddSilence(ctx, silence)
		if err != nil {
			return err
		}
		return a.printResult(output, added, "Silenced until %s, as %s.", clock(added.Until), added.ID)
	})
	return command
}
