package cli

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/auth"
	"argosy.example/argosy/internal/fleet"
)

func (a *App) loginCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "login URL",
		Short: "Sign in to a server, and remember it",
		Long: `Sign in to a server, and remember it.

A token is taken from --token-file, else ARGOSY_TOKEN, else standard input when that is no terminal.
Without one, a server with OIDC is signed in to through the browser, and any other asks for a token.`,
		Example: `  argosy login https://argosy.example.com
  argosy login http://127.0.0.1:7420 --token-file ~/.local/share/argosy/admin.token`,
		Args: cobra.ExactArgs(1),
	}
	output := formatFlag(command)
	tokenFile := command.Flags().String("token-file", "", "a file that holds the token, or - for standard input")
	browser := command.Flags().Bool("browser", false, "sign in through the browser; =false asks for a token (default: when the server has OIDC)")
	pasteCode := command.Flags().Bool("paste-code", false, "sign in through a browser on another machine, and paste its code")
	command.MarkFlagsMutuallyExclusive("token-file", "browser", "paste-code")
	command.RunE = func(command *cobra.Command, args []string) error {
		c, err := client.New(args[0], "")
		if err != nil {
			return usageError{err}
		}
		login := browserLogin{Client: c, verifier: auth.NewSecret()}
		_, isTerminal := terminal(a.In)
		hasToken := *tokenFile != "" || a.Getenv("ARGOSY_TOKEN") != ""
		if !hasToken && isTerminal && !command.Flags().Changed("browser") {
			*browser = offersOIDC(command.Context(), c)
		}
		if !hasToken && !isTerminal {
			*tokenFile = "-"
		}
		switch {
		case *pasteCode:
			c.Token, err = a.loginByCode(command.Context(), login)
		case *browser:
			if _, err = c.SignInMethods(command.Context()); err == nil {
				c.Token, err = a.loginByBrowser(command.Context(), login)
			}
		default:
			c.Token, err = a.readToken(command.Context(), *tokenFile, "ARGOSY_TOKEN", "Argosy token: ")
		}
		if err != nil {
			return err
		}
		session, err := c.Session(command.Context())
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

func offersOIDC(ctx context.Context, c *client.Client) bool {
	methods, err := c.SignInMethods(ctx)
	return err == nil && methods.OIDC != nil
}

func (a *App) logoutCommand() *cobra.Command {
	command := &cobra.Command{Use: "logout", Short: "End the session that login started, and forget the server", Example: "  argosy logout", Args: cobra.NoArgs}
	output := formatFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		saved, err := a.readLogin()
		if err == nil && saved.URL == "" {
			return a.printResult(output, map[string]string{"url": ""}, "No login is saved.")
		}
		if err := os.Remove(a.loginFile()); err != nil {
			return err
		}
		if c, err := client.New(saved.URL, saved.Token); err == nil && strings.HasPrefix(saved.Token, auth.SessionTokenPrefix) {
			if err := c.SignOut(command.Context()); err != nil && fleet.CodeOf(err) != fleet.Unauthenticated {
				a.notef("The login is forgotten, but its session lasts until it expires or is ended in the console.")
				return err
			}
		}
		return a.printResult(output, map[string]string{"url": saved.URL}, "Signed out.")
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
		link, err := c.NewSignInLink(ctx)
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
			if err := c.LeaveDemo(ctx); err != nil {
				return err
			}
			a.notef("The demo has ended. Connect an Argo CD with 'argosy instance add'.")
			return nil
		}),
	})
}
