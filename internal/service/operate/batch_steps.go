package operate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/argocd"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
)

// plannedStep is a batch's step, with the warnings of its service's own plan.
type plannedStep struct {
	fleet.BatchStep
	warnings []string
}

func (s *plannedStep) skip(why string, remedies ...string) {
	s.State, s.Message, s.Remedies = fleet.StateSkipped, why, remedies
}

// adopt takes over a service's own plan.
func (s *plannedStep) adopt(p *plan) {
	if p.Obstacle == nil {
		s.Steps, s.warnings, s.Message = p.Steps, p.Warnings, strings.Join(p.Steps, " ")
		return
	}
	s.skip(p.Obstacle.Message)
	for _, remedy := range p.Obstacle.Remedies {
		if slices.Contains([]api.Remedy{api.RemedyPauseAutoSync, api.RemedyPauseOwners, api.RemedyAnyway}, remedy) {
			s.Remedies = append(s.Remedies, string(remedy))
		}
	}
}

// planSteps skips, with the reason, each service that the action does not apply to or would be refused for.
func (o *Operator) planSteps(ctx context.Context, services []fleet.Service, r *api.BatchRequest) ([]plannedStep, error) {
	steps := make([]plannedStep, len(services))
	heads := &headCache{operator: o}
	chosen := map[int64]bool{}
	for i := range services {
		chosen[services[i].ID] = true
	}
	var planning errgroup.Group
	planning.SetLimit(argoRequests)
	for i := range services {
		s, step := &services[i], &steps[i]
		step.BatchStep = fleet.BatchStep{
			ServiceID: s.ID, Service: s.ServiceKey, Cluster: s.Cluster, Environment: s.Environment, EnvironmentType: s.EnvironmentType,
			Wave: "staging", State: fleet.StatePlanned,
		}
		if s.Guarded() {
			step.Wave = "production"
		}
		planning.Go(func() error {
			err := o.planStep(ctx, s, r, step, heads, chosen)
			if err != nil && fleet.CodeOf(err) != fleet.Internal {
				step.skip(err.Error())
				return nil
			}
			return err
		})
	}
	return steps, cmp.Or(planning.Wait(), ctx.Err())
}

func (o *Operator) planStep(ctx context.Context, s *fleet.Service, r *api.BatchRequest, step *plannedStep, heads *headCache, chosen map[int64]bool) error {
	t, err := o.writable(s)
	if err != nil {
		return err
	}
	options := api.PauseOptions{PauseOwners: r.PauseOwners, Anyway: r.Anyway}
	switch r.Kind {
	case fleet.KindSync:
		return o.planSyncStep(ctx, t, r, step, heads)
	case fleet.KindRollback:
		p, err := o.planRollback(ctx, t, &api.RollbackRequest{Intent: r.Intent, PauseAutoSync: r.PauseAutoSync, PauseOptions: options, Prune: r.Prune})
		step.adopt(&p.plan)
		step.ToRun, step.FromRun, step.Revision = p.To, p.from, p.Revision
		return err
	case fleet.KindPause:
		if !s.AutoSync {
			step.skip("Auto-sync is already off.")
		} else if s.ApplicationSet != "" || s.Parent != "" {
			p, _, err := o.planPause(ctx, t, &api.PauseRequest{Intent: r.Intent, PauseOptions: options})
			step.adopt(&p)
			return err
		}
	case fleet.KindResume:
		if s.Pause == nil {
			step.skip("Argosy has not paused it.")
			return nil
		}
		if s.Pause.ForChildren && len(o.reliantOn(s, nil)) > 0 {
			step.skip("It is paused for its children, and resumes with the last of them.")
			return nil
		}
		p, err := o.planResume(ctx, t, chosen)
		step.adopt(&p)
		for i, warning := range step.warnings {
			step.warnings[i] = s.Name + ": " + warning
		}
		return err
	}
	return nil
}

func (o *Operator) planSyncStep(ctx context.Context, t target, r *api.BatchRequest, step *plannedStep, heads *headCache) error {
	if _, _, err := revisionsFor(&api.SyncRequest{Revision: r.Revision}, t.Service); err != nil || r.DryRun {
		return err
	}
	why, err := o.heldByPause(ctx, t.Service)
	switch {
	case err != nil:
		return err
	case why != "" && !r.IncludePaused:
		step.skip(why, "includePaused")
		return nil
	case why != "":
		step.warnings = append(step.warnings, t.Name+": "+why)
	}
	step.Revision = strings.TrimSpace(r.Revision)
	if step.Revision == "" {
		step.Revision = heads.of(ctx, t)
	}
	if step.Revision != "" {
		step.Message = "Sync to " + fleet.ShortRevision(step.Revision) + "."
	}
	return nil
}

// heldByPause says so, if a sync would undo what a service is paused for.
func (o *Operator) heldByPause(ctx context.Context, s *fleet.Service) (why string, err error) {
	if s.Pause == nil {
		return "", nil
	}
	if why := o.pausedForChildren(s); why != "" {
		return why, nil
	}
	runs, err := o.store.Runs(ctx, store.RunQuery{Services: []int64{s.ID}, Deployments: true, Limit: 1})
	if err != nil || len(runs) == 0 {
		return "", err
	}
	return pausedAfterRollback(s.Pause, []fleet.Run{*runs[0].Run}), nil
}

// maxHeads bounds the branches that one plan has Argo CD look up.
const maxHeads = 200

// headCache finds out what branches point at now, with one refresh for all the services that follow one.
type headCache struct {
	operator *Operator
	mu       sync.Mutex
	heads    map[string]func() string
}

// of gives "" where that is not known, and the service then goes to whatever its target is by its turn.
func (c *headCache) of(ctx context.Context, t target) string {
	key := t.Instance
	for _, source := range t.Sources {
		key += " " + source.RepoURL + " " + source.Chart + " " + source.TargetRevision
	}
	if latest(&t.Summary) == "" {
		key = t.String() // it may fail to render, and must not speak for the others
	}
	c.mu.Lock()
	if c.heads == nil {
		c.heads = map[string]func() string{}
	}
	if c.heads[key] == nil && len(c.heads) < maxHeads && !t.Stale {
		c.heads[key] = sync.OnceValue(func() string {
			live, err := c.operator.getLive(ctx, t, argocd.RefreshNormal)
			if err != nil {
				return ""
			}
			return latest(&live.Summary)
		})
	}
	head := c.heads[key]
	c.mu.Unlock()
	if head == nil {
		return ""
	}
	return head()
}

// skipped is the outcome of a step that there turns out to be no call for.
type skipped struct{ why string }

func (s skipped) Error() string { return s.why }

// act does what the plan said of one service, and no more.
func (o *Operator) act(ctx context.Context, batch *fleet.Batch, step *fleet.BatchStep) (*fleet.Action, error) {
	service, _ := o.index.ByID(fleet.Everything, step.ServiceID)
	if service.Gone {
		return nil, fleet.Errorf(fleet.NotFound, "The service was removed.")
	}
	// Whose owners its actor may hold back was checked with the plan, and checkPlanned keeps to that.
	intent := api.Intent{Actor: batch.Actor, Scope: fleet.Everything, Reason: batch.Reason, Confirm: true}
	options := api.PauseOptions{PauseOwners: batch.PauseOwners, Anyway: batch.Anyway}
	switch batch.Kind {
	case fleet.KindSync:
		return o.syncStep(ctx, &service, batch, step, intent)
	case fleet.KindRollback:
		r := api.RollbackRequest{Intent: intent, To: step.ToRun, PauseAutoSync: batch.PauseAutoSync, PauseOptions: options, Prune: batch.Prune}
		action, _, err := o.rollback(ctx, &service, r, func(p *rollbackPlan) error {
			switch {
			case p.target.Current && step.FromRun != 0 && p.from != step.FromRun:
				return skipped{fmt.Sprintf("Run %d has already taken it back to what run %d deployed.", p.from, step.ToRun)}
			case step.FromRun != 0 && p.from != step.FromRun:
				return fleet.Errorf(fleet.Conflict, "Run %d has deployed something else since the plan, so it was not rolled back.", p.from)
			}
			return cmp.Or(p.admit(intent), checkPlanned(p.holds, step))
		})
		return action, err
	case fleet.KindPause:
		return nil, o.pause(ctx, &service, api.PauseRequest{Intent: intent, PauseOptions: options}, func(holds []hold) error { return checkPlanned(holds, step) })
	case fleet.KindResume:
		if service.Pause == nil {
			return nil, skipped{"It is no longer paused."}
		}
		return nil, o.Resume(ctx, &service, intent)
	}
	return nil, o.Refresh(ctx, &service, batch.Hard)
}

// checkPlanned refuses to pause a parent that the batch's plan did not name.
func checkPlanned(holds []hold, step *fleet.BatchStep) error {
	for i, h := range holds {
		if i > 0 && h.live.Policy.IsOn() && !slices.Contains(step.Steps, pauseParentStep(h.Name)) {
			return fleet.Errorf(fleet.Conflict, "Its parent application %s would have to be paused too, which was not in the plan.", h.Name)
		}
	}
	return nil
}

// syncStep keeps to the plan's revision when Git has moved on, so that production gets what staging got.
func (o *Operator) syncStep(ctx context.Context, service *fleet.Service, batch *fleet.Batch, step *fleet.BatchStep, intent api.Intent) (*fleet.Action, error) {
	t, err := o.writable(service)
	if err != nil {
		return nil, err
	}
	r := api.SyncRequest{Intent: intent, Revision: batch.Revision, Prune: batch.Prune, Force: batch.Force, ApplyOnly: batch.ApplyOnly, DryRun: batch.DryRun}
	if !batch.IncludePaused && !batch.DryRun {
		why, err := o.heldByPause(ctx, service)
		if err != nil {
			return nil, err
		}
		if why != "" {
			return nil, skipped{why}
		}
	}
	pinned, refresh := batch.Revision == "" && step.Revision != "", argocd.RefreshNone
	if pinned {
		refresh = argocd.RefreshNormal
	}
	live, err := o.getLive(ctx, t, refresh)
	if err != nil {
		return nil, err
	}
	if head := latest(&live.Summary); pinned && head != step.Revision {
		if live.Policy.IsOn() {
			return nil, skipped{"Git has moved on since the plan, and auto-sync follows it."}
		}
		r.Revisions = strings.Split(step.Revision, ",")
	}
	return o.sync(ctx, t, live, &r)
}
