package discovery

import (
	"context"
	"testing"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/loop/looptest"
	"argosy.example/argosy/internal/store"
)

type progressCounter struct {
	Store
	saves int
}

func (s *progressCounter) SaveProgress(context.Context, store.InstanceRevision, store.InstanceProgress, *fleet.Gap) error {
	s.saves++
	return nil
}

func TestListsAndHeartbeatsGoOnAfterTheClockStepsBack(t *testing.T) {
	clock, saved := looptest.NewClock(), new(progressCounter)
	f := &follower{
		store: saved, now: clock.Now, listing: &listing{start: clock.Now()},
		schedule: resyncSchedule{interval: time.Minute, watching: true, alive: true},
	}
	f.finishList(t.Context())
	clock.StepBack(time.Hour)
	if f.schedule.isDue(clock.Now()) {
		t.Error("the step made a list due")
	}
	clock.Advance(time.Minute)
	if !f.schedule.isDue(clock.Now()) {
		t.Error("no list is due after the interval")
	}
	f.report(t.Context())
	if saved.saves != 2 {
		t.Errorf("%d saves, want the list's and a heartbeat", saved.saves)
	}
}
