package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api/client"
)

// A lister is a method of the client that reads one of the API's lists.
type lister[T any] func(*client.Client, context.Context) ([]T, error)

// listCommand makes a command that prints one of the API's lists.
func listCommand[T any](a *App, name, short string, list lister[T], header []string, row func(T) []string) *cobra.Command {
	command := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs}
	output := formatFlag(command)
	return a.watchable(command, func(ctx context.Context, a *App, c *client.Client, _ []string) error {
		items, err := list(c, ctx)
		if err != nil {
			return err
		}
		return printList(a, output, items, slices.Clone(header), row)
	})
}

// removeCommand makes a command that deletes one item of a list.
func (a *App) removeCommand(use, short string, names lister[string], remove func(*client.Client, context.Context, string) error) *cobra.Command {
	command := &cobra.Command{Use: use, Aliases: []string{"rm"}, Short: short, Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeNames(names)}
	output := formatFlag(command)
	acceptYes(command)
	command.RunE = a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
		if err := remove(c, ctx, args[0]); err != nil {
			return err
		}
		return a.printResult(output, removed(args[0]), "Removed %s.", args[0])
	})
	return command
}
