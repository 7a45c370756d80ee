package cli

import "github.com/spf13/cobra"

// inspectCommands look inside one service.
func (a *App) inspectCommands() []*cobra.Command {
	return nil
}
