package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/infra/reconcile"
	"argosy.example/argosy/internal/infra/spec"
	"argosy.example/argosy/internal/lib/text"
)

func (a *App) validateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "validate",
		Short:   "Check an infrastructure repository, offline",
		Long:    "Check every cluster definition, workflow and setting. It needs no Git, tools or secrets. Warnings alone exit 0.",
		Example: "  argosy validate --path infra",
		Args:    cobra.NoArgs,
	}
	flags, output := addRepositoryFlags(cmd), formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		options, err := a.offlineOptions(flags)
		if err != nil {
			return err
		}
		repo, problems, err := reconcile.Inspect(cmd.Context(), options)
		if err != nil {
			return err
		}
		warnings := problems.Of(spec.Warning)
		if output.isJSON() {
			err = printList(a, output, problems, nil, nil)
		} else {
			for _, problem := range problems {
				a.notef("%s", problem)
			}
		}
		if errs := len(problems) - len(warnings); errs > 0 {
			return fmt.Errorf("the repository has %s and %s", text.Count(errs, "error"), text.Count(len(warnings), "warning"))
		} else if output.isJSON() {
			return err
		}
		remark := ""
		if len(warnings) > 0 {
			remark = ", with " + text.Count(len(warnings), "warning")
		}
		return a.printResult(output, nil, "Valid: %s and %s%s.", text.Count(len(repo.Clusters), "cluster"), text.Count(len(repo.Workflows), "workflow"), remark)
	}
	return cmd
}
