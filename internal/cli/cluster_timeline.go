package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
)

func (a *App) clusterTimelineCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "timeline NAME", Short: "Show a cluster's way from a commit to its last healthy application",
		Example: "  argosy cluster timeline prod-eu --watch", Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeNames(clusterNames),
	}
	output := formatFlag(command)
	limit := command.Flags().Int("limit", 1, "how many of the reconciler's runs to show, newest first; at most 20")
	return a.watchable(command, func(ctx context.Context, a *App, c *client.Client, args []string) error {
		timelines, err := c.ClusterTimelines(ctx, args[0], *limit)
		switch {
		case err != nil:
			return err
		case output.isJSON():
			return printList(a, output, timelines, nil, nil)
		case len(timelines) == 0:
			a.notef("Nothing has been reported of %s. Run 'argosy reconcile' with ARGOSY_URL and ARGOSY_TOKEN set.", args[0])
		}
		for _, timeline := range timelines {
			err = cmp.Or(err, a.printTimeline(&timeline))
		}
		return err
	})
}

// printTimeline shows the output of failed steps only; -o json has all of it.
func (a *App) printTimeline(t *fleet.Timeline) error {
	fmt.Fprintln(a.Out, text.Line(fmt.Sprintf("%s: %s, started %s, commit %.7s %s", t.Action, t.Status, clock(t.StartedAt), t.Commit, t.CommitSubject)))
	rows, failure := [][]string{{"STAGE", "STEP", "STATUS", "TIME", "MESSAGE"}}, []string{}
	for _, step := range slices.Concat(t.Steps, t.Arrival) {
		took := ""
		if !step.StartedAt.IsZero() {
			took = cmp.Or(step.FinishedAt, time.Now()).Sub(step.StartedAt).Round(100 * time.Millisecond).String()
		}
		rows = append(rows, []string{step.Stage, step.Name, string(step.Status), took, step.Message})
		if step.Status == fleet.Failed {
			failure = append(failure, step.Output...)
		}
	}
	err := printTable(a.Out, rows)
	if t.Error != "" {
		for _, line := range append(failure, "Failed: "+t.Error) {
			fmt.Fprintln(a.Out, text.Line(line))
		}
	}
	return err
}
