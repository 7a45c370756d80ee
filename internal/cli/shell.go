package cli

import (
	"context"
	"io"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/loop"
)

func (a *App) shellCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "shell SERVICE", Short: "Open a shell in one of a service's containers",
		Long:    "Open a shell in a container. It is recorded in the audit log, and ends after 15 idle minutes. Argo CD does not pass on the shell's exit status.",
		Example: "  argosy shell storefront\n  argosy shell storefront --pod storefront-59dfc6c756-9s9m5 -c proxy\n  echo 'env' | argosy shell storefront",
	}
	pod, container := a.podFlags(command, "one that is running", "the pod's default")
	return a.onService(command, func(ctx context.Context, c *client.Client, service *fleet.Service, _ []string) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		shell, err := c.Shell(ctx, service.ServiceKey, api.ShellQuery{Pod: *pod, Container: *container})
		if err != nil {
			return err
		}
		defer shell.Close()
		a.notef("Connected to container %s of pod %s.", shell.Container, shell.Pod)
		if fd, ok := terminal(a.In); ok {
			state, err := term.MakeRaw(fd)
			if err != nil {
				return err
			}
			defer term.Restore(fd, state) //nolint:errcheck // nothing more can be done
			resize := followSize(fd, shell)
			resize()
			go repeat(ctx, 200*time.Millisecond, resize)
		}
		go func() {
			_, _ = io.Copy(shell, a.In)
			// Ctrl-D ends the shell, but only once it is back at its prompt.
			repeat(ctx, 500*time.Millisecond, func() { _, _ = shell.Write([]byte{0x04}) })
		}()
		err = shell.CopyTo(a.Out)
		if ctx.Err() != nil {
			return exitStatus(1)
		}
		return err
	})
}

// followSize gives a function that passes on any change in the terminal's size. Asking works on
// every system, which the signal for it does not.
func followSize(fd int, shell *client.Shell) func() {
	var last [2]int
	return func() {
		if cols, rows, err := term.GetSize(fd); err == nil && last != [2]int{rows, cols} {
			last = [2]int{rows, cols}
			_ = shell.Resize(rows, cols) // a broken connection shows in CopyTo
		}
	}
}

func repeat(ctx context.Context, every time.Duration, do func()) {
	for loop.Sleep(ctx, every) {
		do()
	}
}
