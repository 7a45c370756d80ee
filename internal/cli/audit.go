package cli

import (
	"cmp"
	"context"
	"net/url"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/client"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/text"
)

func (a *App) auditCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "audit", Short: "Read the audit log, newest first",
		Example: "  argosy audit --since 24h --result refused\n  argosy audit --action sync,rollback -o json", Args: cobra.NoArgs,
	}
	output, when, flags := formatFlag(command), periodFlags(command), command.Flags()
	filters := map[string]*[]string{
		"actor":  flags.StringSlice("actor", nil, "only by these actors"),
		"action": flags.StringSlice("action", nil, "only these actions, such as sync"),
		"target": flags.StringSlice("target", nil, "only about these, such as INSTANCE/APP-NAMESPACE/NAME"),
		"result": flags.StringSlice("result", nil, "only with this result: ok, refused or failed"),
	}
	limit := flags.Int("limit", 0, "at most this many (default: all)")
	command.RunE = a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
		query := when.addTo(url.Values{})
		for name, values := range filters {
			query[name] = *values
		}
		entries, err := client.Pages[fleet.AuditEntry](ctx, c, "/audit", query, *limit)
		if err != nil {
			return err
		}
		return printList(a, output, entries, []string{"TIME", "ACTOR", "ACTION", "TARGET", "RESULT", "FROM", "REASON", "DETAIL"}, func(e fleet.AuditEntry) []string {
			return []string{clock(e.At), e.Actor, e.Action, e.Target, e.Result, e.From, e.Reason, text.Shorten(cmp.Or(e.Message, e.Detail), 100)}
		})
	})
	return command
}
