package alert

import (
	"slices"
	"testing"
	"time"

	"argosy.example/argosy/internal/alert/condition"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/loop/looptest"
	"argosy.example/argosy/internal/store"
	"argosy.example/argosy/internal/store/storetest"
)

func TestARestartHasAnIdleFleetEvaluated(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
		e := &evaluator{Alerter: &Alerter{store: s}, rules: map[string]*tracker{"r": newTracker(fleet.Rule{When: "restarting"})}}
		poll := func(after time.Duration, wantChange bool, wantServices int) {
			t.Helper()
			e.changed = false
			if err := e.pollRestarts(t.Context(), now.Add(after)); err != nil || e.changed != wantChange || len(e.restarted) != wantServices {
				t.Errorf("after %s: changed %t, restarted %v, %v", after, e.changed, e.restarted, err)
			}
		}
		poll(0, false, 0)
		if err := s.AddSamples(t.Context(), store.Sample{ServiceID: 7, At: now, Restarts: 1}); err != nil {
			t.Fatal(err)
		}
		poll(time.Second, true, 1)
		poll(2*time.Second, false, 1)
		poll(16*time.Minute, true, 0)
	})
}

func TestANewClusterConditionFires(t *testing.T) {
	defer func(all []*condition.Condition) { condition.All = all }(condition.All)
	condition.All = append(slices.Clone(condition.All), &condition.Condition{
		Name:      "new",
		OfCluster: func(*fleet.Cluster, condition.Inputs) (condition.State, string) { return condition.Holds, "It holds." },
	})
	inBubble(t, func(r *rig) {
		r.addRule("new")
		r.expectAfter(soon, "firing eu")
	})
}

func TestAlertsGoOnAfterTheClockStepsBack(t *testing.T) {
	r, clock := newRig(t), looptest.NewClock()
	r.now = clock.Now
	e := r.newEvaluator(t.Context())
	// expectAfter counts the queued messages, of which all but the first are reminders.
	expectAfter := func(d time.Duration, want int) {
		t.Helper()
		for range d / time.Second {
			clock.Advance(time.Second)
			r.must(e.step(t.Context()))
		}
		if got := r.deliveries(); len(got) != want {
			t.Fatalf("got %+v, want %d", got, want)
		}
	}
	_, err := r.AddRule(t.Context(), fleet.Rule{
		Name: "degraded", When: "degraded", ForSeconds: 10, Receivers: []fleet.Receiver{{Kind: "alertmanager", URL: "http://manager"}},
	})
	r.must(err)
	expectAfter(soon, 0)

	clock.StepBack(time.Hour)
	r.setService("web", degraded)
	expectAfter(soon, 0)
	expectAfter(2*soon, 1)

	clock.StepBack(time.Hour)
	expectAfter(reminderInterval, 2)
}
