package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/infra/event"
	"argosy.example/argosy/internal/infra/reconcile"
	"argosy.example/argosy/internal/infra/shell"
	"argosy.example/argosy/internal/infra/spec"
	"argosy.example/argosy/internal/lib/text"
)

func (a *App) workflowCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "workflow", Short: "Run, list and show an infrastructure repository's workflows"}
	cmd.AddCommand(a.workflowRunCommand(), a.workflowListCommand(), a.workflowShowCommand())
	return cmd
}

type workflowResult struct {
	Name    string    `json:"name"`
	Cluster string    `json:"cluster"`
	Status  string    `json:"status"`
	Message string    `json:"message"`
	Outputs shell.Env `json:"outputs"`
}

func (a *App) workflowRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "run NAME",
		Short:   "Run a workflow",
		Long:    "Run a workflow from the files as they are, committed or not. What its steps print on stdout goes to stdout, masked.",
		Example: "  argosy workflow run backup --cluster staging --set BUCKET=dumps",
		Args:    cobra.ExactArgs(1),
	}
	flags, output := addRepositoryFlags(cmd), formatFlag(cmd)
	flags.addSet(cmd)
	cluster := cmd.Flags().StringP("cluster", "c", "", "run against the cluster with this `NAME`")
	dryRun := cmd.Flags().Bool("dry-run", false, "check the requirements and inputs, list the steps, and run none")
	cmd.Flags().BoolP("logs", "l", true, "accepted for Hyve's sake; output is always shown")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := a.infraOptions(flags)
		if err != nil {
			return err
		}
		options.Observer = event.ObserverFunc(func(e event.Event) {
			if e.Kind == event.Output && !e.Stderr && !output.isJSON() {
				fmt.Fprintln(a.Out, plainLine(e.Message))
			} else {
				a.printInfraEvent(e)
			}
		})
		w, outputs, err := reconcile.RunWorkflow(cmd.Context(), options, args[0], *cluster, *dryRun)
		switch result := (workflowResult{args[0], *cluster, reconcile.Success, "", outputs.With()}); {
		case w != nil && output.isJSON():
			if err != nil {
				result.Status, result.Message = reconcile.Failed, err.Error()
			} else if *dryRun {
				result.Status = reconcile.Planned
			}
			return errors.Join(err, a.printJSON(result))
		case err == nil && *dryRun:
			return a.printResult(output, nil, "%s", viewWorkflow(w).describe())
		case err == nil:
			a.notef("The workflow %s succeeded.", args[0])
		}
		return err
	}
	return cmd
}

type workflowView struct {
	Name        string    `json:"name"`
	File        string    `json:"file"`
	Description string    `json:"description"`
	Tools       []string  `json:"tools"`
	Secrets     []string  `json:"secrets"`
	Inputs      []string  `json:"inputs"`
	Jobs        []jobView `json:"jobs"` // in the order in which they run
}

type jobView struct {
	Name      string   `json:"name"`
	DependsOn []string `json:"dependsOn"`
	Steps     []string `json:"steps"`
}

func viewWorkflow(w *spec.Workflow) workflowView {
	view := workflowView{w.Stem(), w.File, w.Metadata.Description, []string{}, []string{}, []string{}, []jobView{}}
	for _, tool := range w.Spec.Requirements.Tools {
		view.Tools = append(view.Tools, strings.TrimSuffix(tool.Name+" >= "+tool.Version, " >= "))
	}
	for _, secret := range w.Spec.Requirements.Secrets {
		view.Secrets = append(view.Secrets, secret.Name)
	}
	for _, input := range w.Spec.Inputs {
		view.Inputs = append(view.Inputs, input.Name)
	}
	for _, job := range w.Order() {
		j := jobView{Name: job.Name, DependsOn: append([]string{}, job.DependsOn...)}
		for i, step := range job.Steps {
			j.Steps = append(j.Steps, step.Title(i))
		}
		view.Jobs = append(view.Jobs, j)
	}
	return view
}

func (v workflowView) describe() string {
	lines := []string{fmt.Sprintf("%s (%s)", v.Name, v.File)}
	add := func(label string, values ...string) {
		if joined := strings.Join(values, ", "); joined != "" {
			lines = append(lines, label+joined)
		}
	}
	add("", v.Description)
	add("Tools:   ", v.Tools...)
	add("Secrets: ", v.Secrets...)
	add("Inputs:  ", v.Inputs...)
	for _, job := range v.Jobs {
		add("Job ", job.Name)
		add("  after ", job.DependsOn...)
		for _, step := range job.Steps {
			add("  - ", step)
		}
	}
	return strings.Join(lines, "\n")
}

// readWorkflows loads a repository for showing. Its errors are mentioned, and stop nothing.
func (a *App) readWorkflows(cmd *cobra.Command, flags *repositoryFlags) (*spec.Repository, error) {
	options, err := a.offlineOptions(flags)
	if err != nil {
		return nil, err
	}
	repo, problems, err := reconcile.Inspect(cmd.Context(), options)
	if errs := len(problems.Of(spec.Error)); errs > 0 {
		a.notef("warning: the repository has %s; see \"argosy validate\"", text.Count(errs, "error"))
	}
	return repo, err
}

func (a *App) workflowListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the workflows", Args: cobra.NoArgs}
	flags, output := addRepositoryFlags(cmd), formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		repo, err := a.readWorkflows(cmd, flags)
		if err != nil {
			return err
		}
		var views []workflowView
		for _, w := range repo.Workflows {
			views = append(views, viewWorkflow(w))
		}
		return printList(a, output, views, []string{"NAME", "JOBS", "DESCRIPTION"}, func(v workflowView) []string {
			return []string{v.Name, strconv.Itoa(len(v.Jobs)), v.Description}
		})
	}
	return cmd
}

func (a *App) workflowShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show NAME",
		Short: "Show a workflow's needs, and its jobs in the order in which they run",
		Args:  cobra.ExactArgs(1),
	}
	flags, output := addRepositoryFlags(cmd), formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		repo, err := a.readWorkflows(cmd, flags)
		if err != nil {
			return err
		}
		w := repo.Workflow(args[0])
		if w == nil {
			return fmt.Errorf("no workflow is named %q; %s", args[0], spec.Suggest(args[0], repo.WorkflowNames()))
		}
		view := viewWorkflow(w)
		return a.printResult(output, view, "%s", view.describe())
	}
	return cmd
}
