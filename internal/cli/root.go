package cli

import (
	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/build"
)

func (a *App) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "argosy",
		Short:         "The control room for a fleet run by Argo CD",
		Version:       build.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	addGroup(root, "Clusters from Git:", a.infraCommands())
	return root
}

func addGroup(root *cobra.Command, title string, commands []*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}
