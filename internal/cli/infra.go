package cli

import "github.com/spf13/cobra"

// infraCommands work on an infrastructure repository, and need no server.
func (a *App) infraCommands() []*cobra.Command {
	return nil
}
