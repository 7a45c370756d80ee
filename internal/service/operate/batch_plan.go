package operate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
)

const (
	// MaxBatch is the most services in one batch.
	MaxBatch           = 5000
	defaultConcurrency = 5
	defaultStepTimeout = 600
)

func (o *Operator) selection(scope fleet.Scope, r *api.BatchRequest) ([]fleet.Service, error) {
	filter := cmp.Or(r.Filter, &fleet.Filter{})
	if err := filter.Check(); err != nil {
		return nil, err
	}
	var services []fleet.Service
	switch filtered := r.All || !filter.IsZero(); {
	case filtered == (len(r.Services) > 0):
		return nil, fleet.Errorf(fleet.Invalid, "Name the services, or give a filter, but not both.")
	case filtered:
		services = o.index.Present(o.index.Select(scope, filter))
	}
	seen := map[int64]bool{}
	for _, ref := range r.Services {
		service, err := o.index.Resolve(scope, ref, false)
		if err != nil {
			return nil, err
		}
		if !seen[service.ID] {
			services, seen[service.ID] = append(services, service), true
		}
	}
	if len(services) == 0 {
		return nil, fleet.Errorf(fleet.NotFound, "No service that you may operate matches the filter.")
	}
	if len(services) > MaxBatch {
		return nil, fleet.Errorf(fleet.Invalid, "%d services match, and a batch takes at most %d. Narrow the filter.",
			len(services), MaxBatch)
	}
	return services, nil
}

// PlanBatch orders the work, and changes nothing.
func (o *Operator) PlanBatch(ctx context.Context, scope fleet.Scope, r api.BatchRequest) (*fleet.Batch, error) {
	services, err := o.selection(scope, &r)
	if err != nil {
		return nil, err
	}
	batch := &fleet.Batch{BatchOptions: r.BatchOptions, Actor: r.Actor, Reason: strings.TrimSpace(r.Reason), CreatedAt: time.Now().UTC(), State: fleet.StatePlanned}
	batch.Concurrency, batch.TimeoutSeconds = cmp.Or(r.Concurrency, defaultConcurrency), cmp.Or(r.TimeoutSeconds, defaultStepTimeout)
	ordered := slices.Concat(
		slices.DeleteFunc(slices.Clone(services), func(s fleet.Service) bool { return s.Guarded() }),
		slices.DeleteFunc(services, func(s fleet.Service) bool { return !s.Guarded() }))
	var acting []*fleet.Service
	var skipped []fleet.BatchStep
	guarded := 0
	for i := range ordered {
		service := &ordered[i]
		step, err := o.planStep(ctx, service, &batch.BatchOptions)
		if err != nil {
			return nil, err
		}
		if step.State == fleet.StateSkipped {
			skipped = append(skipped, step)
			continue
		}
		// A wave runs side by side, so a canary that began in staging must not reach into production.
		acting = append(acting, service)
		if len(acting) <= r.Canary && service.Guarded() == acting[0].Guarded() {
			step.Wave = "canary"
		}
		if service.Guarded() {
			guarded++
		}
		batch.Steps = append(batch.Steps, step)
	}
	batch.Steps = append(batch.Steps, skipped...)
	batch.Warnings, batch.Confirmation = o.batchWarnings(ctx, batch, acting), batchConfirmation(&batch.BatchOptions, guarded)
	count(batch)
	return batch, nil
}

func batchConfirmation(options *fleet.BatchOptions, guarded int) string {
	if options.Kind == fleet.KindRefresh || (options.Kind == fleet.KindSync && options.DryRun) {
		return ""
	}
	var place string
	if guarded > 0 {
		place = fmt.Sprintf("This touches %s in production, or on a cluster that nobody has classified.", text.Count(guarded, "service"))
	}
	return confirmationFor(place, fleet.RunOptions{Prune: options.Prune, Force: options.Force})
}

// planStep skips, with the reason, a service that the action does not apply to or would surely be refused for.
func (o *Operator) planStep(ctx context.Context, s *fleet.Service, options *fleet.BatchOptions) (fleet.BatchStep, error) {
	step := fleet.BatchStep{
		ServiceID: s.ID, Service: s.ServiceKey, Cluster: s.Cluster, Environment: s.Environment, EnvironmentType: s.EnvironmentType,
		Wave: "staging", State: fleet.StatePlanned,
	}
	if s.Guarded() {
		step.Wave = "production"
	}
	_, obstacle := o.writable(s)
	switch {
	case obstacle != nil:
	case options.Kind == fleet.KindSync:
		_, _, obstacle = revisionsFor(&api.SyncRequest{Revision: options.Revision}, s)
	case options.Kind == fleet.KindPause && !s.AutoSync:
		obstacle = fleet.Errorf(fleet.Conflict, "Auto-sync is already off.")
	case options.Kind == fleet.KindResume && s.Pause == nil:
		obstacle = fleet.Errorf(fleet.Conflict, "Argosy has not paused it.")
	case options.Kind == fleet.KindRollback && s.AutoSync && !options.PauseAutoSync:
		obstacle = underAutoSync(s)
	case options.Kind == fleet.KindRollback:
		obstacle = o.planRollbackStep(ctx, s, &step)
	}
	if fleet.CodeOf(obstacle) == fleet.Internal {
		return step, obstacle
	}
	if obstacle != nil {
		step.State, step.Message = fleet.StateSkipped, obstacle.Error()
	}
	return step, nil
}

func (o *Operator) planRollbackStep(ctx context.Context, s *fleet.Service, step *fleet.BatchStep) error {
	deployments, err := o.deployments(ctx, s)
	if err != nil {
		return err
	}
	run, err := o.rollbackTarget(ctx, s, deployments, "", 0)
	if err == nil {
		step.ToRun, step.Message = run.Number, fmt.Sprintf("Back to run %d (%s).", run.Number, run.Revision)
	}
	return err
}

// maxSetsRead bounds the ApplicationSets that one plan asks Argo CD about.
const maxSetsRead = 20

func (o *Operator) batchWarnings(ctx context.Context, batch *fleet.Batch, services []*fleet.Service) []string {
	var warnings []string
	warn := func(warning string) {
		if warning != "" && !slices.Contains(warnings, warning) {
			warnings = append(warnings, warning)
		}
	}
	if batch.Kind == fleet.KindRollback {
		warn(SkipsHooks)
	}
	deploys := batch.Kind == fleet.KindRollback || (batch.Kind == fleet.KindSync && !batch.DryRun)
	pauses := batch.Kind == fleet.KindPause || (batch.Kind == fleet.KindRollback && batch.PauseAutoSync)
	owners := map[string]bool{}
	for _, s := range services {
		owner := s.Instance + "/" + s.AppNamespace + "/" + s.ApplicationSet + "/" + s.Parent
		t, err := o.connect(s)
		if err != nil || owners[owner] || (s.ApplicationSet == "" && s.Parent == "") {
			continue
		}
		owners[owner] = true
		if len(owners) > maxSetsRead {
			warn("More of these services belong to ApplicationSets or parent applications, which were not checked.")
			break
		}
		if deploys && s.ApplicationSet != "" {
			if set, err := o.applicationSet(ctx, t); err != nil {
				warn("Argosy cannot read the ApplicationSet " + s.ApplicationSet + ". If it uses RollingSync, this bypasses its order.")
			} else if set.RollingSync {
				warn("This bypasses the RollingSync of the ApplicationSet " + s.ApplicationSet + ".")
			}
		}
		if pauses && s.AutoSync {
			if outlook := o.pauseOutlook(ctx, t); outlook.Holds != "yes" {
				warn(outlook.Reason + " " + outlook.Remedy)
			}
		}
	}
	return warnings
}

func count(batch *fleet.Batch) {
	batch.Counts = map[string]int{}
	for _, step := range batch.Steps {
		batch.Counts[step.State]++
	}
}
