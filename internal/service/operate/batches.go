package operate

import (
	"cmp"
	"context"
	"slices"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
	"argosy.example/argosy/internal/store"
)

// StartBatch plans a batch and queues it. It runs on the server, whatever becomes of the caller.
func (o *Operator) StartBatch(ctx context.Context, r api.BatchRequest) (*fleet.Batch, error) {
	batch, err := o.PlanBatch(ctx, r)
	if err == nil {
		err = o.checkReason(changesProduction(batch, o.index), r.Intent)
	}
	switch {
	case err != nil:
		return nil, err
	case r.Plan != "" && r.Plan != batch.PlanID:
		return nil, &api.PlanError{Cause: &fleet.Error{Code: fleet.Conflict, Message: planChanged}, Batch: batch}
	case batch.Counts[fleet.StatePlanned] == 0:
		return nil, fleet.Errorf(fleet.Conflict, "There is nothing to do: every service would be skipped. %s: %s", batch.Steps[0].Service.Name, batch.Steps[0].Message)
	case batch.Confirmation != "" && !r.Confirm:
		return nil, fleet.Errorf(fleet.Unconfirmed, "%s", batch.Confirmation)
	}
	batch.ID, batch.State = newID(), fleet.StateQueued
	if err := o.store.AddBatch(ctx, batch); err != nil {
		return nil, err
	}
	select {
	case o.queued <- struct{}{}:
	default:
	}
	return batch, nil
}

// Batch reads a batch, without the steps that are out of scope.
func (o *Operator) Batch(ctx context.Context, scope fleet.Scope, id string) (*fleet.Batch, error) {
	batch, err := o.store.Batch(ctx, id)
	if err != nil {
		return nil, err
	}
	if steps := len(batch.Steps); !scope.All() {
		batch.Steps = slices.DeleteFunc(batch.Steps, func(step fleet.BatchStep) bool {
			_, visible := o.index.ByID(scope, step.ServiceID)
			return !visible
		})
		if len(batch.Steps) == 0 {
			return nil, store.NoSuchBatch(id)
		} else if len(batch.Steps) < steps {
			batch.Message, batch.Confirmation, batch.Warnings = "", "", nil
		}
	}
	count(batch)
	return batch, nil
}

// Batches lists the latest batches, without their steps.
func (o *Operator) Batches(ctx context.Context, scope fleet.Scope, limit int) ([]fleet.Batch, error) {
	ids, err := o.store.BatchIDs(ctx, limit)
	var batches []fleet.Batch
	for _, id := range ids {
		batch, err := o.Batch(ctx, scope, id)
		if fleet.CodeOf(err) == fleet.NotFound {
			continue
		} else if err != nil {
			return nil, err
		}
		batch.Steps = nil
		batches = append(batches, *batch)
	}
	return batches, err
}

// StopBatch has a batch start nothing more. What is under way goes on.
func (o *Operator) StopBatch(ctx context.Context, caller fleet.Caller, id string) (*fleet.Batch, error) {
	batch, err := o.Batch(ctx, caller.Scope(fleet.RightOperate), id)
	if err != nil {
		return nil, err
	}
	// Someone who operates one of its services must not stop the work on the others.
	whole, err := o.store.Batch(ctx, id)
	if err != nil {
		return nil, err
	}
	if len(batch.Steps) < len(whole.Steps) {
		return nil, fleet.Errorf(fleet.Forbidden, "%s may not stop this batch. Ask %s, who started it, or an admin of Argosy.",
			caller.Name, batch.Actor)
	}
	if batch.Ended() {
		return nil, fleet.Errorf(fleet.Conflict, "The batch has already ended: it %s.", batch.State)
	}
	batch.StoppedBy = cmp.Or(batch.StoppedBy, caller.Name)
	return batch, o.store.AskStop(ctx, id, caller.Name)
}

func changesProduction(batch *fleet.Batch, x *index.Index) bool {
	if batch.Kind == fleet.KindRefresh || (batch.Kind == fleet.KindSync && batch.DryRun) {
		return false
	}
	return slices.ContainsFunc(batch.Steps, func(step fleet.BatchStep) bool {
		service, _ := x.ByID(fleet.Everything, step.ServiceID)
		return step.State == fleet.StatePlanned && service.Guarded()
	})
}
