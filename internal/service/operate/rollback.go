package operate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/argocd"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
)

// SkipsHooks is said of every rollback.
const SkipsHooks = "A rollback skips hooks: no PreSync or PostSync job runs."

// PlanRollback finds the run to go back to, and whether Argo CD can.
func (o *Operator) PlanRollback(ctx context.Context, service *fleet.Service, to int) (api.RollbackPlan, error) {
	t, err := o.connect(service)
	if err != nil {
		return api.RollbackPlan{}, err
	}
	live, err := o.getLive(ctx, t, argocd.RefreshNone)
	if err != nil {
		return api.RollbackPlan{}, err
	}
	return o.planRollback(ctx, t, live, to)
}

func (o *Operator) planRollback(ctx context.Context, t target, live argocd.Live, to int) (api.RollbackPlan, error) {
	deployments, err := o.deployments(ctx, t.Service)
	if err != nil {
		return api.RollbackPlan{}, err
	}
	deployed := ""
	if n := len(live.History); n > 0 {
		deployed = fleet.JoinRevisions(live.History[n-1].Sources)
	}
	run, err := o.rollbackTarget(ctx, t.Service, deployments, deployed, to)
	if err != nil {
		return api.RollbackPlan{}, err
	}
	plan := api.RollbackPlan{Run: *run, Held: isHeld(run, live), AutoSync: live.Summary.AutoSync, Note: SkipsHooks}
	for _, deployment := range deployments {
		if isHeld(deployment.Run, live) {
			plan.HeldRuns = append(plan.HeldRuns, deployment.Number)
		}
	}
	if !plan.Held {
		plan.Note = fmt.Sprintf("Argo CD no longer holds run %d, so it cannot roll back to it. Sync to its revision instead: argosy sync %s --revision %s\n"+
			"Unlike a rollback, that runs hooks, and uses today's source settings (path, values and parameters). Auto-sync must be paused first.",
			run.Number, t.ServiceKey, strings.ReplaceAll(run.Revision, ",", " --revision "))
	}
	return plan, nil
}

// lookBack bounds the search for a run with another revision.
const lookBack = 500

func (o *Operator) deployments(ctx context.Context, service *fleet.Service) ([]store.ServiceRun, error) {
	return o.store.Runs(ctx, store.RunQuery{Services: []int64{service.ID}, Results: []string{string(fleet.Success)}, Limit: lookBack})
}

// rollbackTarget takes the service's deployments, newest first, and the revision that runs now if that is known.
func (o *Operator) rollbackTarget(ctx context.Context, service *fleet.Service, deployments []store.ServiceRun, deployed string, to int) (*fleet.Run, error) {
	if to != 0 {
		run, err := o.store.Run(ctx, service, to)
		if err == nil && (run.Status != fleet.Success || run.DryRun) {
			err = fleet.Errorf(fleet.Conflict, "Run %d deployed nothing (its result is %s), so there is nothing to go back to. Choose a successful run.", to, run.Result())
		}
		return run, err
	}
	// A sync that failed late, as in a PostSync hook, has deployed its revision and left no history.
	if last := service.LastOperation; last != nil && last.Status == fleet.Failed && !last.DryRun &&
		service.Sync == fleet.Synced && last.Revision != "" && last.Revision == service.TargetVersion {
		deployed = last.Revision
	}
	for _, run := range deployments {
		switch {
		case len(run.Options.Resources) > 0:
		case deployed == "":
			deployed = run.Revision
		case run.Revision != deployed:
			return run.Run, nil
		}
	}
	return nil, fleet.Errorf(fleet.Conflict, "%s has no earlier successful run with another revision, so there is nothing to roll back to.",
		service.Name)
}

// isHeld compares the revision too: an id can be used again after the history was emptied.
func isHeld(run *fleet.Run, live argocd.Live) bool {
	return run.History != nil && slices.ContainsFunc(live.History, func(entry fleet.HistoryEntry) bool {
		sameApplication := run.History.UID == live.UID || entry.StartedAt.Equal(run.StartedAt)
		return entry.ID == run.History.ID && sameApplication && fleet.JoinRevisions(entry.Sources) == run.Revision
	})
}

// Rollback starts a rollback. If it pauses auto-sync and is then refused, it puts the policy back.
func (o *Operator) Rollback(ctx context.Context, service *fleet.Service, r api.RollbackRequest) (*fleet.Action, api.RollbackPlan, error) {
	if err := o.checkReason(service.Guarded(), r.Intent); err != nil {
		return nil, api.RollbackPlan{}, err
	}
	t, done, err := o.takeTurn(service)
	defer done()
	if err != nil {
		return nil, api.RollbackPlan{}, err
	}
	live, err := o.getLive(ctx, t, argocd.RefreshNone)
	if err != nil {
		return nil, api.RollbackPlan{}, err
	}
	plan, err := o.planRollback(ctx, t, live, r.To)
	if err == nil {
		err = t.checkRollback(live, &plan, r)
	}
	if err != nil {
		return nil, plan, err
	}
	ctx = context.WithoutCancel(ctx)
	if plan.AutoSync {
		if err := o.turnOff(ctx, t, live, r.Intent); err != nil {
			return nil, plan, err
		}
	}
	action := newAction(fleet.KindRollback, t.Service, r.Intent)
	action.Revision = plan.Run.Revision
	err = o.send(ctx, t, action, func(ctx context.Context) (bool, error) {
		return t.argo.Rollback(ctx, t.ServiceKey, plan.Run.History.ID, r.Prune)
	})
	switch {
	case !plan.AutoSync:
		return action, plan, err
	case action.State == fleet.ActionAccepted || action.State == fleet.ActionUnknown:
		return action, plan, cmp.Or(err, o.confirmPause(ctx, t))
	}
	outcome := "Auto-sync is as it was."
	if failure := o.putBack(ctx, t, "", live.Policy); failure != nil {
		outcome = fmt.Sprintf("Auto-sync could not be put back, and is still paused: run 'argosy resume %s'.", t.ServiceKey)
	}
	if code := fleet.CodeOf(err); code != fleet.Internal {
		err = fleet.Errorf(code, "%s\n%s", err, outcome)
	}
	return action, plan, err
}

// checkRollback refuses all that can be foreseen, before auto-sync is touched.
func (t target) checkRollback(live argocd.Live, plan *api.RollbackPlan, r api.RollbackRequest) error {
	switch {
	case !plan.Held:
		return fleet.Errorf(fleet.Conflict, "%s", plan.Note)
	case plan.AutoSync && !r.PauseAutoSync:
		return underAutoSync(t.Service)
	case live.Requested:
		return t.busy()
	}
	err := checkConfirmed(t.Service, fleet.RunOptions{Prune: r.Prune}, r.Intent)
	if err != nil {
		err = fleet.Errorf(fleet.Unconfirmed, "%s This goes back to run %d (%s). %s", err, plan.Run.Number, plan.Run.Revision, SkipsHooks)
	}
	return err
}

func underAutoSync(service *fleet.Service) error {
	return fleet.Errorf(fleet.Conflict, "Auto-sync is on for %s, and would undo a rollback at once. Add --pause-auto-sync to turn it off until 'argosy resume'.",
		service.Name)
}
