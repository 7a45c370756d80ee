package reconcile

import (
	"context"
	"fmt"

	"argosy.example/argosy/internal/infra/shell"
	"argosy.example/argosy/internal/infra/spec"
	"argosy.example/argosy/internal/infra/workflow"
)

// RunWorkflow runs one workflow, against a cluster unless that is "". It takes no lock and records
// nothing. With checkOnly it tests the requirements and inputs, and runs no step.
func RunWorkflow(ctx context.Context, options Options, name, cluster string, checkOnly bool) (_ *spec.Workflow, outputs shell.Env, err error) {
	r := newRun(options)
	defer r.finish(&err)
	if err := r.readLocal(ctx); err != nil {
		return nil, nil, err
	}
	w := r.repo.Workflow(name)
	if w == nil {
		return nil, nil, fmt.Errorf("no workflow is named %q; %s", name, spec.Suggest(name, r.repo.WorkflowNames()))
	}
	place := r.newTask(&spec.Cluster{Metadata: spec.ClusterMetadata{Name: cluster}})
	release, err := place.enterWorktree(ctx)
	if err != nil {
		return w, nil, err
	}
	defer release()
	run := workflow.Run{
		Workflow: w, Dir: place.dir, Set: r.Set, Outputs: shell.Env{}, Report: place.report, Reserved: r.Providers.Reserved(),
		Target: workflow.Target{Inherited: r.Env, Injected: r.repositoryVariables(place.dir)},
		Other:  r.otherCluster(place.dir, place.report, w.Spec.PreFlight.Cluster != "skip"),
	}
	if cluster != "" {
		target, release, err := run.Other(ctx, cluster)
		if err != nil {
			return w, nil, err
		}
		defer release()
		run.Target = target
	}
	if checkOnly {
		return w, run.Outputs, run.Check(ctx)
	}
	err = run.Execute(ctx)
	for name, value := range run.Outputs {
		run.Outputs[name] = r.report.Secrets.Mask(value)
	}
	return w, run.Outputs, err
}

// Kubeconfig gives a cluster's kubeconfig, with its name as the current context.
func Kubeconfig(ctx context.Context, options Options, cluster string) (_ []byte, err error) {
	r := newRun(options)
	defer r.finish(&err)
	if err := r.readLocal(ctx); err != nil {
		return nil, err
	}
	t, err := r.reach(ctx, cluster, true, func(t *task) { t.origin = r.Source.Dir })
	if err != nil {
		return nil, err
	}
	config, err := t.kubeconfig(ctx)
	if err != nil {
		return nil, err
	}
	return config.YAML()
}
