package cli

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/server"
)

func (a *App) upkeepCommands() []*cobra.Command {
	return []*cobra.Command{a.serveCommand(), a.doctorCommand(), a.backupCommand(), a.restoreCommand(), a.keyCommand()}
}

// dataFlags are for a command that opens the server's data itself. Its RunE calls locateData.
func dataFlags(command *cobra.Command, options *server.Options) {
	command.Flags().StringVar(&options.DataDir, "data-dir", "", "where data is kept (default ARGOSY_DATA_DIR, or ~/.local/share/argosy)")
	command.Flags().StringVar(&options.DatabaseURL, "database", "", "a postgres:// URL, in place of SQLite (default ARGOSY_DATABASE)")
}

func (a *App) locateData(options *server.Options) {
	options.DataDir = cmp.Or(options.DataDir, a.defaultDataDir())
	options.DatabaseURL = strings.TrimSpace(cmp.Or(options.DatabaseURL, a.Getenv("ARGOSY_DATABASE")))
	options.LookupEnv = os.LookupEnv
}
