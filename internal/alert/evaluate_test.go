package alert

import (
	"testing"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
	"argosy.example/argosy/internal/store/storetest"
)

func TestARestartAsksForASurveyOfAFleetAtRest(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
		e := &evaluator{Alerter: &Alerter{store: s}, rules: map[string]*tracker{"r": {rule: fleet.Rule{When: "restarting"}}}}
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
