package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
	"argosy.example/argosy/internal/server"
)

const defaultListen = "127.0.0.1:7420"

// savedLogin is what `argosy login` keeps.
type savedLogin struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

func (a *App) homeDir(variable string, fallback ...string) string {
	return filepath.Join(cmp.Or(a.Getenv(variable), filepath.Join(append([]string{a.Getenv("HOME")}, fallback...)...)), "argosy")
}

func (a *App) loginFile() string {
	return filepath.Join(a.homeDir("XDG_CONFIG_HOME", ".config"), "login.json")
}

func (a *App) defaultDataDir() string {
	return cmp.Or(a.Getenv("ARGOSY_DATA_DIR"), a.homeDir("XDG_DATA_HOME", ".local", "share"))
}

// readLogin gives the zero value when none is saved.
func (a *App) readLogin() (saved savedLogin, err error) {
	data, err := text.ReadFile(a.loginFile())
	if err == nil {
		err = json.Unmarshal(data, &saved)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return saved, fmt.Errorf("%s cannot be read; run 'argosy login' again", a.loginFile())
	}
	return saved, nil
}

// client finds the server by ARGOSY_URL and ARGOSY_TOKEN, else by what login saved, else on this
// machine. A saved token goes only to the server that it was saved for.
func (a *App) client() (*client.Client, error) {
	url, token := strings.TrimSpace(a.Getenv("ARGOSY_URL")), text.Token(a.Getenv("ARGOSY_TOKEN"))
	var saved savedLogin
	if url == "" || token == "" {
		var err error
		if saved, err = a.readLogin(); err != nil {
			return nil, err
		}
	}
	const local = "http://" + defaultListen
	c, err := client.New(cmp.Or(url, saved.URL, local), token)
	switch {
	case err != nil || token != "":
	case c.URL == saved.URL:
		c.Token = saved.Token
	case c.URL == local:
		data, _ := os.ReadFile(server.AdminTokenFile(a.defaultDataDir())) // without it, the server says what is needed
		c.Token = text.Token(string(data))
	}
	return c, err
}

// withClient makes the RunE of a command that calls the server.
func (a *App) withClient(run func(ctx context.Context, c *client.Client, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		c, err := a.client()
		if err != nil {
			return err
		}
		defer c.HTTP.CloseIdleConnections()
		return run(command.Context(), c, args)
	}
}

// onService makes a command take a SERVICE as its first argument, with completion.
func (a *App) onService(command *cobra.Command, run func(ctx context.Context, c *client.Client, service *fleet.Service, rest []string) error) *cobra.Command {
	if command.Args == nil {
		command.Args = cobra.ExactArgs(1)
	}
	command.ValidArgsFunction = a.completeServices
	command.RunE = a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
		service, err := c.FindService(ctx, args[0])
		if err != nil {
			return err
		}
		return run(ctx, c, &service, args[1:])
	})
	return command
}

// readInput reads a file that a flag names, or standard input for "-".
func (a *App) readInput(path string) (string, error) {
	read := text.ReadFile
	if path == "-" {
		read = func(string) ([]byte, error) { return text.Read(a.In, "standard input") }
	}
	data, err := read(path)
	return string(data), err
}
