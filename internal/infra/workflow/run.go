// Package workflow runs a workflow's jobs and steps, each step in an environment of its own.
package workflow

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"argosy.example/argosy/internal/infra/event"
	"argosy.example/argosy/internal/infra/shell"
	"argosy.example/argosy/internal/infra/spec"
	"argosy.example/argosy/internal/lib/loop"
)

// Target is what a job runs against.
type Target struct {
	// Inherited is the process's environment, less what would contradict Injected.
	Inherited shell.Env
	Injected  shell.Env
}

// Journal remembers finished jobs, so that a later run does not repeat them.
type Journal interface {
	Done(job string) bool
	// Finish records a job with the outputs that it printed, empty ones included.
	Finish(job string, outputs shell.Env) error
}

// Run is one execution of a workflow.
type Run struct {
	Workflow *spec.Workflow
	Dir      string // the repository's root
	Target   Target
	// Other prepares the cluster that a job names. Release removes its kubeconfig.
	Other func(ctx context.Context, cluster string) (target Target, release func(), err error)
	Set   shell.Env
	// Outputs holds those of earlier workflows, and gains this one's.
	Outputs shell.Env
	// Reserved are the providers' variables, which no output may set.
	Reserved []string
	Journal  Journal // may be nil
	Report   event.Reporter

	id string
}

// Check tests the requirements and inputs, and runs no step.
func (r *Run) Check(ctx context.Context) error {
	env, err := r.environment(r.Target, nil)
	if err != nil {
		return err
	}
	return r.checkNeeds(ctx, env)
}

// Execute runs the unfinished jobs, one at a time. The first failure ends it.
func (r *Run) Execute(ctx context.Context) error {
	r.id = fmt.Sprintf("exec_%d", time.Now().Unix())
	r.Report.Workflow = r.Workflow.Name()
	err := r.Report.Track(func() error {
		if err := r.Check(ctx); err != nil {
			return err
		}
		for _, job := range r.Workflow.Order() {
			if err := r.runJob(ctx, job); err != nil {
				return fmt.Errorf("job %s: %w", job.Name, err)
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("workflow %s: %w", r.Workflow.Name(), err)
	}
	return nil
}

func (r *Run) injected(target Target, outputs shell.Env) shell.Env {
	own := shell.Env{
		"WORKFLOW_NAME":         r.Workflow.Name(),
		"WORKFLOW_CLUSTER":      target.Injected["HYVE_CLUSTER_NAME"],
		"WORKFLOW_EXECUTION_ID": r.id,
	}
	return target.Injected.With(own, r.Outputs, filled(outputs))
}

// environment stacks, from the bottom: input defaults, the process, injected variables and
// outputs, the workflow's env, the given layers, and --set.
func (r *Run) environment(target Target, outputs shell.Env, layers ...map[string]spec.Text) (shell.Env, error) {
	env := target.Inherited.With(r.injected(target, outputs))
	env = env.With(r.defaults(env), r.Set)
	for _, layer := range append([]map[string]spec.Text{r.Workflow.Spec.Env}, layers...) {
		var err error
		if env, err = overlay(env, layer, r.Set); err != nil {
			return nil, err
		}
	}
	r.Report.Secrets.AddVariables(env)
	for _, declared := range r.Workflow.Spec.Requirements.Secrets {
		r.Report.Secrets.Add(env[declared.Name])
	}
	return env, nil
}

// filled drops the empty outputs, which fill nothing.
func filled(outputs shell.Env) shell.Env {
	outputs = outputs.With()
	maps.DeleteFunc(outputs, func(_, value string) bool { return value == "" })
	return outputs
}

func holds(source string, env shell.Env) (bool, error) {
	condition, err := spec.ParseCondition(source)
	held := condition.Holds(func(operand string) string {
		operand = expandIn(env)(operand)
		if len(operand) > maxExpanded {
			err = errTooLong
		}
		return operand
	})
	return held && err == nil, err
}

// attempt is one try of a job.
type attempt struct {
	*Run
	job     spec.Job
	target  Target
	outputs shell.Env
	report  event.Reporter
}

func (r *Run) runJob(ctx context.Context, job spec.Job) error {
	a := attempt{Run: r, job: job, target: r.Target, report: r.Report}
	a.report.Job = job.Name
	if r.Journal != nil && r.Journal.Done(job.Name) {
		a.report.Skip("finished in an earlier run")
		return nil
	}
	env, err := r.environment(r.Target, nil, job.Env)
	if err != nil {
		return err
	}
	if ok, err := holds(job.If, env); !ok {
		a.report.Skip("its condition is false")
		return err
	}
	return a.report.Track(func() error {
		if cluster := expandIn(env)(job.Cluster); cluster != "" {
			target, release, err := r.Other(ctx, cluster)
			if err != nil {
				return err
			}
			defer release()
			a.target = target
		} else if job.Cluster != "" {
			return fmt.Errorf("its cluster, %s, is empty; set that variable", job.Cluster)
		}
		if err := a.runWithRetries(ctx); err != nil {
			return err
		}
		maps.Copy(r.Outputs, filled(a.outputs))
		if r.Journal == nil {
			return nil
		}
		return r.Journal.Finish(job.Name, a.outputs)
	})
}

func (a *attempt) runWithRetries(ctx context.Context) error {
	for try, retry := 1, a.job.Retry; ; try++ {
		err := a.runSteps(ctx)
		if err == nil || try >= retry.MaxAttempts || ctx.Err() != nil {
			return err
		}
		a.report.Warnf("attempt %d of %d failed (%v); trying again in %s", try, retry.MaxAttempts, err, retry.Delay)
		if !loop.Sleep(ctx, retry.Delay) {
			return context.Cause(ctx)
		}
	}
}

func (a *attempt) runSteps(ctx context.Context) error {
	ctx, cancel := shell.WithTimeout(ctx, a.job.Timeout)
	defer cancel()
	a.outputs = shell.Env{}
	for i, step := range a.job.Steps {
		report := a.report
		report.Step = step.Title(i)
		env, err := a.environment(a.target, a.outputs, a.job.Env, step.Env)
		if err != nil {
			return fmt.Errorf("step %s: %w", report.Step, err)
		}
		ok, err := holds(step.If, env)
		if ok {
			err = report.Track(func() error { return a.runStep(ctx, step, env, report) })
		} else if err == nil {
			report.Skip("its condition is false")
		}
		if err != nil && (!step.ContinueOnError || ctx.Err() != nil) {
			return fmt.Errorf("step %s: %w", report.Step, err)
		} else if err != nil {
			report.Warnf("going on, as continueOnError says")
		}
	}
	return nil
}

func (a *attempt) runStep(ctx context.Context, step spec.Step, env shell.Env, report event.Reporter) error {
	ctx, cancel := shell.WithTimeout(ctx, step.Timeout)
	defer cancel()
	command := shell.Command{Dir: expandIn(env)(step.WorkingDir), Env: env}
	if !filepath.IsAbs(command.Dir) {
		command.Dir = filepath.Join(a.Dir, command.Dir)
	}
	if info, err := os.Stat(command.Dir); err != nil || !info.IsDir() {
		return fmt.Errorf("workingDir %s is not a directory; give it from the repository's root", step.WorkingDir)
	}
	if verb, isAction := strings.CutPrefix(step.Action, "kubectl-"); isAction {
		command.Args = []string{"kubectl", verb, "-f", expandIn(env)(string(step.With["file"]))}
		if verb == "delete" {
			command.Args = append(command.Args, "--ignore-not-found") // an unfinished job is repeated
		}
	} else {
		command.Script = Paste(step.Shell(), a.injected(a.target, a.outputs), env, report.Secrets)
	}
	command.Stderr = func(line string) { report.Emit(event.Event{Kind: event.Output, Message: line, Stderr: true}) }
	command.Stdout = func(line string) {
		name, value, ok := parseOutput(line)
		if ok && !slices.Contains(a.Reserved, name) && (value != "" || a.outputs[name] == "") {
			a.outputs[name] = value
			report.Secrets.AddVariables(shell.Env{name: value})
		}
		report.Emit(event.Event{Kind: event.Output, Message: line})
	}
	return command.Run(ctx)
}
