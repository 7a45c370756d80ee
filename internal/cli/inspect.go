package cli

import (
	"io"

	"github.com/spf13/cobra"
)

// inspectCommands look inside one service.
func (a *App) inspectCommands() []*cobra.Command {
	return []*cobra.Command{a.problemsCommand(), a.acknowledgeCommand(), a.manifestCommand(), a.diffCommand(),
		a.podsCommand(), a.topCommand(), a.eventsCommand(), a.logsCommand(), a.shellCommand()}
}

// colourful reports whether out is a terminal whose user has not asked for no colour.
func (a *App) colourful(out io.Writer) bool {
	_, isTerminal := terminal(out)
	return isTerminal && a.Getenv("NO_COLOR") == "" && a.Getenv("TERM") != "dumb"
}

// paint wraps text in an ANSI colour code, if on.
func paint(on bool, code, text string) string {
	if !on || code == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}
