package cli

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
)

func (a *App) diffCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "diff SERVICE [KIND[/NAME]]", Short: "Show what a sync would change, as a unified diff",
		Long:    "Show how the cluster (-) differs from Git (+), as Argo CD last compared them. Defaults and ignored differences are left out, and Secret values are masked.",
		Example: "  argosy diff payments\n  argosy diff payments deployment --exit-code",
		Args:    cobra.RangeArgs(1, 2),
	}
	exitCode := command.Flags().Bool("exit-code", false, "exit with status 1 when there is a difference")
	output := formatFlag(command)
	return a.onService(command, func(ctx context.Context, c *client.Client, service *fleet.Service, rest []string) error {
		query := manifestQuery(rest)
		query.Drifted = true
		drifted, err := c.Manifests(ctx, service.ServiceKey, query)
		if err == nil && len(drifted) == 0 && len(rest) > 0 {
			_, err = readManifests(ctx, c, service, rest) // a mistyped name must not read as "no difference"
		}
		switch {
		case err != nil:
			return err
		case output.isJSON():
			err = printList(a, output, drifted, nil, nil)
		case len(drifted) == 0:
			a.notef("No difference: the cluster matches Git.")
		default:
			err = a.printDiffs(drifted)
		}
		if err == nil && *exitCode && len(drifted) > 0 {
			return exitStatus(1)
		}
		return err
	})
}

func (a *App) printDiffs(manifests []fleet.Manifest) error {
	var out strings.Builder
	colour, colours := a.colourful(a.Out), map[byte]string{'-': "31", '+': "32", '@': "36"}
	for _, m := range manifests {
		out.WriteString(paint(colour, "1", "# "+text.Line(m.Title()+changeNotes[m.Change])) + "\n")
		for line := range strings.Lines(text.Block(m.Diff)) {
			out.WriteString(paint(colour, colours[line[0]], strings.TrimSuffix(line, "\n")) + "\n")
		}
	}
	_, err := io.WriteString(a.Out, out.String())
	return err
}
