package reconcile

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"argosy.example/argosy/internal/infra/spec"
	"argosy.example/argosy/internal/infra/state"
)

// applyOutputs writes beforeCreate's outputs into the definition, and pushes it.
func (t *task) applyOutputs(ctx context.Context, progress *state.Hook) error {
	var fills []spec.Output
	var fields []string
	for _, output := range t.cluster.Outputs() {
		value, current := t.outputs[output.Variable], t.cluster.Field(output.Field)
		switch {
		case value == "" || value == current:
		case current != "" && !slices.Contains(t.cluster.Spec.DynamicFields, output.Field):
			t.report.Warnf("%s=%s is ignored and spec.%s stays %s; list it in dynamicFields to let the hook set it", output.Variable, value, output.Field, current)
			t.outputs[output.Variable] = current
		case t.holdsSecret(value):
			return fmt.Errorf("beforeCreate: the output %s holds a secret, which is never written to Git", output.Variable)
		default:
			fills, fields = append(fills, output), append(fields, output.Field)
		}
	}
	if len(fills) > 0 {
		summary := "save " + strings.Join(fields, ", ") + " in " + t.cluster.File
		if err := t.perform(string(spec.BeforeCreate), summary, func() error { return t.fill(ctx, fills) }); err != nil {
			return err
		}
	}
	err := t.unfilled()
	if err != nil && !slices.Contains(t.SkipHooks, spec.BeforeCreate) {
		// A job that printed an empty value has not done its work. If none did, any of them may be at fault.
		before := len(progress.Jobs)
		progress.Jobs = slices.DeleteFunc(progress.Jobs, func(job state.Job) bool {
			return slices.ContainsFunc(t.cluster.Unfilled(), func(o spec.Output) bool {
				_, printed := job.Outputs[o.Variable]
				return printed
			})
		})
		if len(progress.Jobs) == before {
			progress.Jobs = nil
		}
	}
	return err
}

func (t *task) unfilled() error {
	var missing []string
	for _, output := range t.cluster.Unfilled() {
		missing = append(missing, fmt.Sprintf("%s (%s)", output.Field, output.Variable))
	}
	if len(missing) == 0 {
		return nil
	}
	return fmt.Errorf("not created: beforeCreate left dynamic fields empty: %s; have it print each as NAME=value", strings.Join(missing, ", "))
}

func (t *task) fill(ctx context.Context, fills []spec.Output) error {
	var edited []byte
	var filled *spec.Cluster
	err := t.edit(ctx, "Save the outputs of beforeCreate for "+t.name, func(data []byte) (_ []byte, err error) {
		now, _ := t.Providers.Format().ParseCluster(t.cluster.File, data)
		if now == nil || now.Digest != t.cluster.Digest || now.Spec.Pause || now.Spec.Delete {
			return nil, fmt.Errorf("%s changed during this run; the next run goes on with the new definition", t.cluster.File)
		}
		for _, output := range fills {
			if data, err = spec.SetField(data, output.Field, t.outputs[output.Variable]); err != nil {
				return nil, fmt.Errorf("%s: %w", t.cluster.File, err)
			}
		}
		edited = data
		filled, _ = t.Providers.Format().ParseCluster(t.cluster.File, data)
		return data, nil
	})
	if err != nil {
		return err
	}
	t.cluster = filled
	if err := os.WriteFile(filepath.Join(t.dir, t.cluster.File), edited, 0o600); err != nil {
		return err
	}
	return t.open(ctx)
}
