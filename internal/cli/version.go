package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/lib/version"
)

func (a *App) versionCommand() *cobra.Command {
	command := &cobra.Command{Use: "version", Short: "Tell which build this is", Example: "  argosy version -o json", Args: cobra.NoArgs}
	output := formatFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		info := version.Describe()
		details := []string{info.Go, info.Platform}
		if info.Commit != "" {
			details = append([]string{fmt.Sprintf("commit %.12s", info.Commit), info.Date}, details...)
		}
		return a.printResult(output, info, "argosy %s (%s)", info.Version, strings.Join(details, ", "))
	}
	return command
}
