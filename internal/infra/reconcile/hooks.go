package reconcile

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"argosy.example/argosy/internal/infra/secret"
	"argosy.example/argosy/internal/infra/shell"
	"argosy.example/argosy/internal/infra/spec"
	"argosy.example/argosy/internal/infra/state"
	"argosy.example/argosy/internal/infra/workflow"
)

// restartHooks applies --rerun-hook to those of the hooks that it names.
func (t *task) restartHooks(hooks ...spec.Hook) {
	for _, hook := range hooks {
		if slices.Contains(t.RerunHooks, hook) {
			t.record.Restart(hook)
		}
	}
	t.recallOutputs()
}

// recallOutputs restores the outputs of the jobs that are on record as finished.
func (t *task) recallOutputs() {
	for name := range t.recalled {
		delete(t.outputs, name)
	}
	t.recalled = shell.Env{}
	for _, hook := range spec.HookNames() {
		if t.record == nil || t.record.Hooks[spec.Hook(hook)] == nil {
			continue
		}
		for _, job := range t.record.Hooks[spec.Hook(hook)].Jobs {
			for name, value := range job.Outputs {
				if value != "" {
					t.outputs[name], t.recalled[name] = value, value
				}
			}
		}
	}
}

// runHook runs what is left of a hook that is due.
func (t *task) runHook(ctx context.Context, hook spec.Hook) error {
	t.forgetWithheld(hook)
	if !t.record.Due(hook) {
		return nil
	}
	progress := t.record.Hooks[hook]
	err := t.runWorkflows(ctx, hook, progress)
	if err == nil && hook == spec.BeforeCreate && !t.dry && len(t.cluster.Spec.Workflows.BeforeCreate) > 0 {
		err = t.applyOutputs(ctx, progress)
	}
	progress.Done = err == nil
	return err
}

// forgetWithheld makes a job run again if another step needs an output that could not be recorded.
func (t *task) forgetWithheld(hook spec.Hook) {
	progress := t.record.Hooks[hook]
	if progress == nil {
		return
	}
	needs := t.unfinishedText(hook)
	if hook == spec.BeforeCreate && t.found == nil {
		needs += t.cluster.ProviderText() + t.unfinishedText(spec.OnCreate)
	}
	before := len(progress.Jobs)
	progress.Jobs = slices.DeleteFunc(progress.Jobs, func(job state.Job) bool {
		return slices.ContainsFunc(job.Withheld, func(name string) bool { return strings.Contains(needs, name) })
	})
	progress.Done = progress.Done && len(progress.Jobs) == before
}

// unfinishedText is everything in which a hook's remaining jobs could mention a variable.
func (t *task) unfinishedText(hook spec.Hook) string {
	if !t.record.Due(hook) {
		return ""
	}
	var unfinished strings.Builder
	for _, name := range t.cluster.Spec.Workflows.Of(hook) {
		w := t.repo.Workflow(name)
		for _, job := range w.Spec.Jobs {
			if !(journal{progress: t.record.Hooks[hook], workflow: name}).Done(job.Name) {
				fmt.Fprint(&unfinished, w.Spec.Env, w.Spec.Inputs, w.Spec.Requirements.Secrets, job)
			}
		}
	}
	return unfinished.String()
}

// runWorkflows runs a hook's workflows in order. With no progress, nothing is recorded.
func (t *task) runWorkflows(ctx context.Context, hook spec.Hook, progress *state.Hook) error {
	names := t.cluster.Spec.Workflows.Of(hook)
	if len(names) > 0 && slices.Contains(t.SkipHooks, hook) {
		t.report.Warnf("%s is skipped, as --skip-hook says", hook)
		return nil
	}
	for i, name := range names {
		w := t.repo.Workflow(name)
		var j workflow.Journal
		if progress != nil {
			if slices.Contains(names[:i], name) {
				name = fmt.Sprintf("%s#%d", name, i+1) // listed twice, it runs twice
			}
			j = journal{t, ctx, progress, name}
			if !slices.ContainsFunc(w.Spec.Jobs, func(job spec.Job) bool { return !j.Done(job.Name) }) {
				continue
			}
			if err := t.save(ctx); err != nil {
				return err
			}
		}
		live := hook != spec.BeforeCreate && hook != spec.AfterDelete && t.found != nil && (hook != spec.PreReconcile || t.usable())
		execute := func() error { return t.execute(ctx, w, live, j) }
		if err := t.perform(string(hook), fmt.Sprintf("%s: run %s", hook, name), execute); err != nil {
			return fmt.Errorf("%s: %w", hook, err)
		}
	}
	return nil
}

// usable tells whether a cluster that exists can be expected to give a kubeconfig.
func (t *task) usable() bool {
	return t.found.Unusable == "" && (t.record == nil || t.record.Ready && (t.record.Deletion == nil || t.record.Deletion.Delete == ""))
}

func (t *task) execute(ctx context.Context, w *spec.Workflow, live bool, j workflow.Journal) error {
	skip := w.Spec.PreFlight.Cluster == "skip"
	target, release, err := t.workflowTarget(ctx, live && !skip)
	if err != nil {
		return err
	}
	defer release()
	run := workflow.Run{
		Workflow: w, Dir: t.dir, Target: target, Other: t.otherCluster(t.dir, t.report, !skip),
		Set: t.Set, Outputs: t.outputs, Reserved: t.Providers.Reserved(), Journal: j, Report: t.report,
	}
	return run.Execute(ctx)
}

// journal records one workflow's jobs in its hook's progress.
type journal struct {
	task     *task
	ctx      context.Context //nolint:containedctx // it lives for one workflow
	progress *state.Hook
	workflow string
}

func (j journal) Done(name string) bool {
	return slices.ContainsFunc(j.progress.Jobs, func(job state.Job) bool { return job.Workflow == j.workflow && job.Name == name })
}

func (j journal) Finish(name string, outputs shell.Env) error {
	job := state.Job{Workflow: j.workflow, Name: name, Outputs: map[string]string{}}
	for _, output := range slices.Sorted(maps.Keys(outputs)) {
		if value := outputs[output]; secret.Named(output) || j.task.holdsSecret(value) || len(value) > maxRecordedOutput {
			job.Withheld = append(job.Withheld, output)
		} else {
			job.Outputs[output] = value
		}
	}
	j.progress.Jobs = append(j.progress.Jobs, job)
	return j.task.save(j.ctx)
}

func (t *task) holdsSecret(value string) bool {
	return secret.HasPassword(value) || t.report.Secrets.Reveals(value)
}

// maxRecordedOutput is ample for IDs and ARNs. Longer values are mostly keys and kubeconfigs.
const maxRecordedOutput = 1024
