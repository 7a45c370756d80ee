package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
)

func (a *App) envCommand() *cobra.Command {
	command := parentCommand("env", "List and describe environments", a.envListCommand(), a.envUpdateCommand())
	command.Aliases = []string{"environment"}
	return command
}

func (a *App) envListCommand() *cobra.Command {
	command := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List the environments", Example: "  argosy env list --type production", Args: cobra.NoArgs}
	output, filter := formatFlag(command), a.filterFlags(command)
	return a.watchable(command, func(ctx context.Context, a *App, c *client.Client, _ []string) error {
		environments, err := c.Environments(ctx, filter)
		if err != nil {
			return err
		}
		header := []string{"ENVIRONMENT", "CLUSTER", "TYPE", "SERVICES", "FAILED", "PROJECT", "NOTES", "DESCRIPTION"}
		return printList(a, output, environments, header, func(e fleet.Environment) []string {
			return []string{
				e.Namespace, e.Cluster, e.Type, strconv.Itoa(e.Services), strconv.Itoa(e.Counts[fleet.Failed]), e.Project,
				joinSet(map[string]bool{"unclassified": e.Unclassified, "unmapped": e.Unmapped}), text.Shorten(e.Description, 60),
			}
		})
	})
}

func (a *App) envUpdateCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "update [CLUSTER/]NAMESPACE", Short: "Set an environment's description and labels",
		Example: "  argosy env update prod-eu/shop --description 'The web shop' --label team=checkout --label tier-", Args: cobra.ExactArgs(1),
	}
	output := formatFlag(command)
	description := command.Flags().String("description", "", "the description")
	labels := command.Flags().StringArray("label", nil, "KEY=VALUE sets a label, and KEY- removes one; may be repeated")
	command.MarkFlagsOneRequired("description", "label")
	command.RunE = a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
		environment, err := findEnvironment(ctx, c, args[0])
		if err != nil {
			return err
		}
		note := environment.EnvironmentNote
		if command.Flags().Changed("description") {
			note.Description = *description
		}
		for _, label := range *labels {
			if key, value, found := strings.Cut(label, "="); found {
				note.Labels[strings.TrimSpace(key)] = value
			} else if key, found := strings.CutSuffix(label, "-"); found {
				delete(note.Labels, key)
			} else {
				return usagef("Write the label %q as KEY=VALUE, or as KEY- to remove it.", label)
			}
		}
		if environment, err = c.DescribeEnvironment(ctx, environment.ID, note); err != nil {
			return err
		}
		return a.printResult(output, environment, "Updated %s on %s.", environment.Namespace, environment.Cluster)
	})
	return command
}

// findEnvironment takes NAMESPACE, CLUSTER/NAMESPACE or an id.
func findEnvironment(ctx context.Context, c *client.Client, ref string) (found fleet.Environment, err error) {
	environments, err := c.Environments(ctx, &fleet.Filter{})
	if err != nil {
		return found, err
	}
	var matches []string
	for _, e := range environments {
		if fleet.ContainsFold([]string{e.ID, e.Namespace, e.Cluster + "/" + e.Namespace}, strings.TrimSpace(ref)) {
			found, matches = e, append(matches, fmt.Sprintf("%s/%s (id %s)", e.Cluster, e.Namespace, e.ID))
		}
	}
	switch len(matches) {
	case 0:
		return found, fleet.Errorf(fleet.NotFound, "There is no environment %q. 'argosy env list' shows them.", ref)
	case 1:
		return found, nil
	}
	return found, fleet.Errorf(fleet.Conflict, "%q is ambiguous. Name one of these, or give its id:\n  %s", ref, strings.Join(matches, "\n  "))
}
