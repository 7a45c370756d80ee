package operate

import (
	"context"
	"log/slog"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/argocd"
	"argosy.example/argosy/internal/fleet"
)

// Cancel stops the running operation, and records who did. Given a run's number, it stops only that run.
func (o *Operator) Cancel(ctx context.Context, service *fleet.Service, r api.CancelRequest) error {
	t, err := o.writable(service)
	if err != nil {
		return err
	}
	if r.Run != 0 {
		if _, err := o.store.Run(ctx, service, r.Run); err != nil {
			return err
		}
	}
	running, err := o.runningRun(ctx, t)
	if err != nil {
		return err
	}
	if r.Run != 0 && r.Run != running {
		return fleet.Errorf(fleet.Conflict, "Run %d of %s has already ended, so nothing was cancelled.", r.Run, t.Name)
	}
	ctx = context.WithoutCancel(ctx)
	// Written first, so that whoever waits for the run learns who stopped it. A cancel must not wait for the database.
	credit := func(actor string) {
		ctx, cancel := context.WithTimeout(ctx, echoTimeout)
		defer cancel()
		if err := o.store.MarkCancelled(ctx, t.ID, running, actor); err != nil {
			slog.Error("Could not record who cancelled a run", "service", t.String(), "error", err)
		}
	}
	credit(r.Actor)
	err = t.argo.Terminate(ctx, t.ServiceKey)
	if err != nil && !mayHaveArrived(err) {
		credit("")
	}
	return t.writeRefusal(err, fleet.FeatureSync)
}

// runningRun gives the number of the run that Argo CD is running now, or 0. The store may be a moment
// behind, with a newer sync under way.
func (o *Operator) runningRun(ctx context.Context, t target) (number int, err error) {
	live, err := o.getLive(ctx, t, argocd.RefreshNone)
	if err != nil || live.Operation == nil || fleet.RunStatus(live.Operation.Phase) != fleet.Running {
		return 0, err
	}
	op := live.Operation
	o.awaitService(ctx, t.ID, func(s *fleet.Service) bool {
		if last := s.LastOperation; last != nil && last.Status == fleet.Running && last.StartedAt.Equal(op.StartedAt) {
			number = last.Number
		}
		return number != 0
	})
	if number == 0 || op.ActionID == "" {
		return number, nil
	}
	// Two operations can begin in one second.
	run, err := o.store.Run(ctx, t.Service, number)
	if err == nil && run.ActionID != "" && run.ActionID != op.ActionID {
		return 0, nil
	}
	return number, nil
}
