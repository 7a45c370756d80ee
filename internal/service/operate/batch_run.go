package operate

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/loop"
)

const (
	// queueLife is how long a batch may wait to be picked up; nobody expects an older one to start.
	queueLife = 30 * time.Second
	// queueCheck is how often batches that other replicas have queued are looked for.
	queueCheck = time.Second
	maxOpen    = 1000
)

// RunBatches runs queued batches until ctx ends. Those that it finds running were cut short with
// their last runner: it reports where they stopped, and repeats nothing.
func (o *Operator) RunBatches(ctx context.Context) {
	var batches sync.WaitGroup
	defer batches.Wait()
	var running sync.Map
	queue := loop.Periodic{Task: "read the queue of batches", Interval: queueCheck, Wake: o.queued}
	queue.Run(ctx, func(ctx context.Context) error {
		ids, err := o.store.BatchIDs(ctx, maxOpen, fleet.StateQueued, fleet.StateRunning)
		for _, id := range ids {
			if _, taken := running.LoadOrStore(id, true); taken {
				continue
			}
			batches.Go(func() {
				defer running.Delete(id)
				if err := o.runBatch(ctx, id); err != nil && ctx.Err() == nil {
					slog.Error("Could not record a batch's progress", "batch", id, "error", err)
				}
			})
		}
		return err
	})
}

func (o *Operator) runBatch(ctx context.Context, id string) error {
	batch, err := o.store.Batch(ctx, id)
	switch {
	case err != nil || batch.Ended():
		return err
	case batch.State == fleet.StateRunning || time.Since(batch.CreatedAt) > queueLife:
		return o.endBatch(ctx, batch, fleet.StateInterrupted, "The server stopped while this was running. Nothing was repeated, and the rest was not started.")
	}
	batch.State = fleet.StateRunning
	if err := o.store.SaveBatch(ctx, batch); err != nil {
		return err
	}
	stopped := o.runSteps(ctx, batch)
	if ctx.Err() != nil {
		return ctx.Err() // the next runner reports it
	}
	for _, step := range batch.Steps {
		if step.State == fleet.StateFailed {
			return o.endBatch(ctx, batch, fleet.StateFailed, fmt.Sprintf("Stopped at %s: %s", step.Service, step.Message))
		}
	}
	if stopped {
		return o.endBatch(ctx, batch, fleet.StateStopped, "Someone stopped it.")
	}
	return o.endBatch(ctx, batch, fleet.StateSucceeded, "")
}

// runSteps goes wave by wave. After a failure it starts nothing more, and lets those under way end.
func (o *Operator) runSteps(ctx context.Context, batch *fleet.Batch) (stopped bool) {
	var steps sync.WaitGroup
	defer steps.Wait()
	var failed atomic.Bool
	slots, wave := make(chan struct{}, batch.Concurrency), ""
	for position := range batch.Steps {
		step := &batch.Steps[position]
		if step.State != fleet.StatePlanned {
			continue
		}
		if step.Wave != wave {
			steps.Wait()
			wave = step.Wave
		}
		slots <- struct{}{}
		if failed.Load() || ctx.Err() != nil {
			return false
		}
		if asked, _ := o.store.StopAsked(ctx, batch.ID); asked { // a failing database stops the step itself
			return true
		}
		steps.Go(func() {
			defer func() { <-slots }()
			if !o.runStep(ctx, batch, position) {
				failed.Store(true)
			}
		})
	}
	return false
}

func (o *Operator) runStep(ctx context.Context, batch *fleet.Batch, position int) (succeeded bool) {
	step := &batch.Steps[position]
	save := func() error { return o.store.SaveStep(ctx, batch.ID, position, step) }
	step.State, step.Message = fleet.StateRunning, ""
	// Stored before it is sent, so that no restart can send it twice.
	err := save()
	var action *fleet.Action
	if err == nil {
		action, err = o.act(ctx, batch, step)
		o.auditStep(ctx, batch, step, err)
	}
	if action != nil {
		step.ActionID = action.ID
	}
	if err == nil && action != nil {
		err = o.awaitStep(ctx, batch, step, save)
	}
	step.State = fleet.StateSucceeded
	if err != nil {
		step.State, step.Message = fleet.StateFailed, publicMessage(ctx, err)
	}
	return save() == nil && err == nil
}

func publicMessage(ctx context.Context, err error) string {
	if fleet.CodeOf(err) != fleet.Internal {
		return err.Error()
	}
	if ctx.Err() == nil {
		slog.Error("A step of a batch failed", "error", err)
	}
	return "Argosy failed to do it. The server's log has the cause."
}

func (o *Operator) act(ctx context.Context, batch *fleet.Batch, step *fleet.BatchStep) (*fleet.Action, error) {
	service, _ := o.index.ByID(fleet.Everything, step.ServiceID)
	if service.Gone {
		return nil, fleet.Errorf(fleet.NotFound, "The service was removed.")
	}
	intent := api.Intent{Actor: batch.Actor, Reason: batch.Reason, Confirm: true}
	switch batch.Kind {
	case fleet.KindSync:
		return o.Sync(ctx, &service, api.SyncRequest{
			Intent: intent, Revision: batch.Revision, Prune: batch.Prune, Force: batch.Force, ApplyOnly: batch.ApplyOnly, DryRun: batch.DryRun,
		})
	case fleet.KindRollback:
		action, _, err := o.Rollback(ctx, &service, api.RollbackRequest{Intent: intent, To: step.ToRun, PauseAutoSync: batch.PauseAutoSync, Prune: batch.Prune})
		return action, err
	case fleet.KindPause:
		return nil, o.Pause(ctx, &service, intent)
	case fleet.KindResume:
		return nil, o.Resume(ctx, &service, intent)
	}
	return nil, o.Refresh(ctx, &service, batch.Hard)
}

func (o *Operator) auditStep(ctx context.Context, batch *fleet.Batch, step *fleet.BatchStep, failure error) {
	entry := fleet.AuditEntry{Actor: batch.Actor, Action: batch.Kind, Target: step.Service.String(), Reason: batch.Reason, Detail: "In batch " + batch.ID + "."}
	entry.SetOutcome(failure)
	o.audit.Record(ctx, entry)
}

// awaitStep waits until the step's run has succeeded and its service is healthy.
func (o *Operator) awaitStep(ctx context.Context, batch *fleet.Batch, step *fleet.BatchStep, save func() error) error {
	timeout := time.Duration(batch.TimeoutSeconds) * time.Second
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	progress, err := o.follow(waiting, step.ActionID, func(p *api.Progress) bool {
		if step.Message != p.Message {
			step.Message, step.RunNumber = p.Message, p.Action.RunNumber
			_ = save() // only progress; the result is saved after
		}
		return p.State != fleet.VerdictWaiting
	})
	switch {
	case err != nil || progress.State == fleet.VerdictSucceeded:
		return err
	case progress.State == fleet.VerdictWaiting:
		return fleet.Errorf(fleet.Conflict, "Not healthy after %s. %s", timeout, progress.Message)
	}
	return fleet.Errorf(fleet.Conflict, "%s", progress.Message)
}

func (o *Operator) endBatch(ctx context.Context, batch *fleet.Batch, state, message string) error {
	batch.State, batch.Message, batch.FinishedAt = state, message, new(time.Now().UTC())
	for i := range batch.Steps {
		switch step := &batch.Steps[i]; step.State {
		case fleet.StatePlanned:
			step.State, step.Message = fleet.StateNotRun, ""
		case fleet.StateRunning:
			step.State, step.Message = fleet.StateInterrupted, "It was under way when the server stopped. The service's runs tell how it ended."
		}
	}
	return o.store.SaveBatch(ctx, batch)
}
