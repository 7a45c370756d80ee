package cli

import "github.com/spf13/cobra"

func (a *App) upkeepCommands() []*cobra.Command {
	return []*cobra.Command{a.serveCommand()}
}
