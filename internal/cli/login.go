package cli

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/client"
)

func (a *App) loginCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "login URL",
		Short: "Check a token against a server, and remember both",
		Long:  "Check a token against a server, and remember both.\n\nThe token comes from --token-file, else ARGOSY_TOKEN, else the terminal or standard input.",
		Example: `  argosy login https://argosy.example.com
  argosy login http://127.0.0.1:7420 --token-file ~/.local/share/argosy/admin.token`,
		Args: cobra.ExactArgs(1),
	}
	output := formatFlag(command)
	tokenFile := command.Flags().String("token-file", "", "a file that holds the token, or - for standard input")
	command.RunE = func(command *cobra.Command, args []string) error {
		c, err := client.New(args[0], "")
		if err != nil {
			return usageError{err}
		}
		if _, isTerminal := terminal(a.In); *tokenFile == "" && a.Getenv("ARGOSY_TOKEN") == "" && !isTerminal {
			*tokenFile = "-"
		}
		if c.Token, err = a.readToken(command.Context(), *tokenFile, "ARGOSY_TOKEN", "Argosy token: "); err != nil {
			return err
		}
		session, err := client.Get[api.Session](command.Context(), c, "/session", nil)
		if err != nil {
			return err
		}
		if err := a.saveLogin(savedLogin{URL: c.URL, Token: c.Token}); err != nil {
			return err
		}
		return a.printResult(output, session, "Signed in to %s as %s.", c.URL, session.Name)
	}
	return command
}

func (a *App) saveLogin(login savedLogin) error {
	path := a.loginFile()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".login")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(json.NewEncoder(draft).Encode(login), draft.Close()); err != nil { // the file is the token's home
		return err
	}
	return os.Rename(draft.Name(), path)
}

func (a *App) consoleCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "console",
		Short:   "Print a link that signs a browser in to the console, once",
		Example: `  open "$(argosy console)"`,
		Args:    cobra.NoArgs,
	}
	output := formatFlag(command)
	command.RunE = a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
		link, err := client.Send[api.SignInLink](ctx, c, http.MethodPost, "/session/links", nil)
		if err != nil {
			return err
		}
		return a.printResult(output, map[string]string{"url": c.URL + link.Path}, "%s", c.URL+link.Path)
	})
	return command
}

func (a *App) demoCommand() *cobra.Command {
	return parentCommand("demo", "Control a server that runs the demo", &cobra.Command{
		Use:     "leave",
		Short:   "End the demo, and serve the real data",
		Example: "  argosy demo leave",
		Args:    cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			if err := c.Do(ctx, http.MethodPost, "/demo/leave", nil, nil, nil); err != nil {
				return err
			}
			a.notef("The demo has ended. Connect an Argo CD with 'argosy instance add'.")
			return nil
		}),
	})
}
