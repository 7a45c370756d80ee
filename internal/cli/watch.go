package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/fleet"
)

// watchPause keeps a busy fleet from redrawing faster than anyone can read.
const watchPause = 150 * time.Millisecond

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
		err := a.onChange(ctx, c, func() (bool, error) {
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
		})
		if errors.Is(err, context.Canceled) {
			return nil
		}
		return err
	})
	return command
}

// onChange calls look now and after each change in the fleet, until it reports that it is done,
// fails, or ctx ends. Once it has had an answer, it waits out a server that is restarting.
func (a *App) onChange(ctx context.Context, c *client.Client, look func() (done bool, err error)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changed := make(chan struct{}, 1)
	go func() {
		for ctx.Err() == nil {
			_ = c.Events(ctx, "/stream", nil, func(string, []byte) error {
				select {
				case changed <- struct{}{}:
				default:
				}
				return nil
			})
			pause(ctx, time.Second)
		}
	}()
	for answered, away := false, false; ; answered = true {
		done, err := look()
		_, unreachable := errors.AsType[*client.UnreachableError](err)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case answered && (unreachable || fleet.CodeOf(err) == fleet.Internal && isFromServer(err)):
			if !away {
				a.notef("Lost Argosy; trying again.")
			}
			away = true
		case done || err != nil:
			return err
		default:
			away = false
		}
		// A proxy may hold the stream back, so it is not the only prompt.
		select {
		case <-changed:
		case <-time.After(2 * time.Second):
		case <-ctx.Done():
		}
		pause(ctx, watchPause)
	}
}

func isFromServer(err error) bool {
	_, coded := errors.AsType[*fleet.Error](err)
	return coded
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
