package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
)

func (a *App) auditCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "audit", Short: "Read the audit log, newest first",
		Example: "  argosy audit --since 24h --result refused\n  argosy audit --action sync,rollback -o csv > audit.csv\n  argosy audit --follow -o json", Args: cobra.NoArgs,
	}
	output, when, flags := formatFlag(command, "csv", "jsonl"), periodFlags(command), command.Flags()
	filters := map[string]*[]string{
		"actor":  flags.StringSlice("actor", nil, "only by these actors"),
		"action": flags.StringSlice("action", nil, "only these actions, such as sync"),
		"target": flags.StringSlice("target", nil, "only about these, such as INSTANCE/APP-NAMESPACE/NAME"),
		"result": flags.StringSlice("result", nil, "only with this result: ok, refused or failed"),
	}
	limit := flags.Int("limit", 0, "at most this many (default: all)")
	follow := flags.BoolP("follow", "f", false, "print each new entry as it comes, from --since if that is given; JSON has one a line")
	command.RunE = a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
		query := when.addTo(url.Values{})
		for name, values := range filters {
			query[name] = *values
		}
		export := output.value == "csv" || output.value == "jsonl"
		switch {
		case *limit != 0 && (*follow || export):
			return usagef("--limit goes with neither --follow nor an export. Use --since.")
		case *follow && output.value == "csv":
			return usagef("--follow prints a table or JSON. Use -o json.")
		case *follow:
			return a.followAudit(ctx, c, query, output.value != "table")
		case export:
			return a.download(ctx, c, "/audit."+output.value, query)
		}
		entries, err := client.Pages[fleet.AuditEntry](ctx, c, "/audit", query, *limit)
		if err != nil {
			return err
		}
		return printList(a, output, entries, []string{"TIME", "ACTOR", "ACTION", "TARGET", "RESULT", "FROM", "REASON", "DETAIL"}, auditRow)
	})
	return command
}

func auditRow(e fleet.AuditEntry) []string {
	return []string{clock(e.At), e.Actor, e.Action, e.Target, e.Result, e.From, e.Reason, text.Shorten(cmp.Or(e.Message, e.Detail), 100)}
}

// followAudit reconnects after a break, and goes on from the last entry that it printed.
func (a *App) followAudit(ctx context.Context, c *client.Client, query url.Values, asJSON bool) error {
	for connected := false; ; {
		err := c.Events(ctx, "/audit/stream", query, func(event string, data []byte) error {
			var entry fleet.AuditEntry
			if connected = true; event == "start" {
				query.Set("afterId", string(data))
				return nil
			}
			if err := json.Unmarshal(data, &entry); err != nil {
				return err
			}
			query.Set("afterId", strconv.FormatInt(entry.ID, 10))
			line := string(text.JSON(data))
			if !asJSON {
				line = text.Line(strings.TrimSpace(strings.Join(auditRow(entry), "  ")))
			}
			_, err := fmt.Fprintln(a.Out, line)
			return err
		})
		_, unreachable := errors.AsType[*client.UnreachableError](err)
		if passing := unreachable || fleet.CodeOf(err) == fleet.Unavailable; err != nil && ctx.Err() == nil && (!connected || !passing) {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(time.Second):
		}
	}
}
