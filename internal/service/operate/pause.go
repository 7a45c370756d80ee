package operate

import (
	"context"
	"strings"
	"sync"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/argocd"
	"argosy.example/argosy/internal/fleet"
)

// takeTurn keeps two changes of one service's auto-sync apart. It returns the service as it is by then.
func (o *Operator) takeTurn(service *fleet.Service) (t target, done func(), err error) {
	held, _ := o.turns.LoadOrStore(service.ID, new(sync.Mutex))
	turn, _ := held.(*sync.Mutex)
	turn.Lock()
	current, _ := o.index.ByID(fleet.Everything, service.ID)
	t, err = o.writable(&current)
	return t, turn.Unlock, err
}

// Pause turns auto-sync off, and saves its policy for Resume. Pausing twice is harmless.
func (o *Operator) Pause(ctx context.Context, service *fleet.Service, intent api.Intent) error {
	if err := o.checkReason(service.Guarded(), intent); err != nil {
		return err
	}
	t, done, err := o.takeTurn(service)
	defer done()
	if err != nil {
		return err
	}
	live, err := o.getLive(ctx, t, argocd.RefreshNone)
	switch {
	case err != nil:
		return err
	case !live.Summary.AutoSync && t.Pause != nil:
		return nil
	case !live.Summary.AutoSync:
		return fleet.Errorf(fleet.Conflict, "Auto-sync is already off for %s, so there is nothing to pause.", t.Name)
	}
	ctx = context.WithoutCancel(ctx)
	if err := o.turnOff(ctx, t, live, intent); err != nil {
		return err
	}
	return o.confirmPause(ctx, t)
}

// turnOff saves the policy first: whatever fails after that, resume can put it back.
func (o *Operator) turnOff(ctx context.Context, t target, live argocd.Live, intent api.Intent) error {
	pause := &fleet.Pause{Actor: intent.Actor, Reason: strings.TrimSpace(intent.Reason), At: time.Now().UTC(), Policy: live.Policy}
	if err := o.setPause(ctx, t, pause); err != nil {
		return err
	}
	err := t.argo.ReplacePolicy(ctx, t.ServiceKey, live.Policy, "")
	if err != nil && !mayHaveArrived(err) {
		if err := o.setPause(ctx, t, t.Pause); err != nil {
			return err
		}
	}
	return t.writeRefusal(err, fleet.FeaturePause)
}

// confirmPause starts to look out for auto-sync coming back, once discovery has had time to see it go.
func (o *Operator) confirmPause(ctx context.Context, t target) error {
	o.awaitAutoSync(ctx, t, false)
	return o.store.UpdateMarks(ctx, t.ID, func(marks *fleet.Marks) error {
		if marks.Pause != nil {
			marks.Pause.Applied = true
		}
		return nil
	})
}

func (o *Operator) awaitAutoSync(ctx context.Context, t target, on bool) {
	if !t.argo.Status.Watching {
		_, _ = o.getLive(ctx, t, argocd.RefreshNone) // it is offered to discovery
	}
	o.awaitService(ctx, t.ID, func(s *fleet.Service) bool { return s.AutoSync == on })
}

func (o *Operator) setPause(ctx context.Context, t target, pause *fleet.Pause) error {
	return o.store.UpdateMarks(ctx, t.ID, func(marks *fleet.Marks) error {
		marks.Pause = pause
		return nil
	})
}

// Resume puts back exactly the policy that was saved.
func (o *Operator) Resume(ctx context.Context, service *fleet.Service, intent api.Intent) error {
	if err := o.checkReason(service.Guarded(), intent); err != nil {
		return err
	}
	t, done, err := o.takeTurn(service)
	defer done()
	if err != nil {
		return err
	}
	if t.Pause == nil {
		return fleet.Errorf(fleet.Conflict, "Argosy has not paused auto-sync for %s, so it has no policy to put back.", t.Name)
	}
	live, err := o.getLive(ctx, t, argocd.RefreshNone)
	if err != nil {
		return err
	}
	return o.putBack(context.WithoutCancel(ctx), t, live.Policy, t.Pause.Policy)
}

func (o *Operator) putBack(ctx context.Context, t target, current, saved string) error {
	if current != saved {
		if err := t.argo.ReplacePolicy(ctx, t.ServiceKey, current, saved); err != nil {
			return t.writeRefusal(err, fleet.FeaturePause)
		}
	}
	err := o.setPause(ctx, t, nil)
	o.awaitAutoSync(ctx, t, true)
	return err
}
