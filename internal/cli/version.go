package cli

import (
	"runtime"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/build"
)

func (a *App) versionCommand() *cobra.Command {
	command := &cobra.Command{Use: "version", Short: "Tell which build this is", Example: "  argosy version -o json", Args: cobra.NoArgs}
	output := formatFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		platform := runtime.GOOS + "/" + runtime.GOARCH
		return a.printResult(output, map[string]string{"version": build.Version(), "go": runtime.Version(), "platform": platform},
			"argosy %s (%s, %s)", build.Version(), runtime.Version(), platform)
	}
	return command
}
