package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/fleet"
)

// watchableService is watchable for a command whose one argument is a SERVICE. It finds the service
// anew for each print, since that may show the service's own state.
func (a *App) watchableService(command *cobra.Command, show func(ctx context.Context, a *App, c *client.Client, service fleet.Service) error) *cobra.Command {
	command.Args, command.ValidArgsFunction = cobra.ExactArgs(1), a.completeServices
	return a.watchable(command, func(ctx context.Context, a *App, c *client.Client, args []string) error {
		service, err := c.FindService(ctx, args[0])
		if err != nil {
			return err
		}
		return show(ctx, a, c, service)
	})
}

// watchable gives a command --watch, which prints its result again whenever that changes.
func (a *App) watchable(command *cobra.Command, show func(ctx context.Context, a *App, c *client.Client, args []string) error) *cobra.Command {
	watch := command.Flags().BoolP("watch", "w", false, "print again at each change, until interrupted")
	command.RunE = a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
		if !*watch {
			return show(ctx, a, c, args)
		}
		var shown []byte
		err := c.Watch(ctx, func() (bool, error) {
			var result, remarks bytes.Buffer
			if err := show(ctx, &App{In: a.In, Out: &result, Err: &remarks, Getenv: a.Getenv}, c, args); err != nil {
				return false, err
			}
			frame := append(result.Bytes(), remarks.Bytes()...)
			if bytes.Equal(frame, shown) {
				return false, nil
			}
			if _, ok := terminal(a.Out); ok {
				fmt.Fprint(a.Out, "\x1b[H\x1b[2J")
			} else if shown != nil {
				fmt.Fprintln(a.Out)
			}
			shown = frame
			_, err := result.WriteTo(a.Out)
			_, _ = remarks.WriteTo(a.Err)
			return false, err
		}, a.noteLost)
		if errors.Is(err, context.Canceled) {
			return nil
		}
		return err
	})
	return command
}

// noteLost says on stderr that a failure is being waited out.
func (a *App) noteLost(err error) {
	if _, unreachable := errors.AsType[*client.UnreachableError](err); unreachable {
		a.notef("Lost Argosy; trying again.")
	} else {
		a.notef("Trying again after this: %s", err)
	}
}
