package cli

import (
	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/server"
)

func (a *App) accessCommands() []*cobra.Command {
	return []*cobra.Command{a.loginCommand(), a.tokenCommand(), a.auditCommand()}
}

func accessFlags(command *cobra.Command, options *server.Options) {
	command.Flags().StringVar(&options.PublicURL, "public-url", "", "where people find the console, for links; a sub-path in it is served too")
}
