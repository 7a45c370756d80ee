package discovery

import (
	"testing"
	"time"

	"argosy.example/argosy/internal/fleet"
)

var (
	web   = fleet.ServiceKey{Instance: "eu", AppNamespace: "argocd", Name: "web"}
	began = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
)

func webAt(version uint64, health string) *fleet.Application {
	return &fleet.Application{Key: web, UID: "uid", ResourceVersion: version, Summary: fleet.Summary{Health: health}}
}

func TestAListNeverOverwritesANewerEvent(t *testing.T) {
	// The event comes while the list is being read, or just before a list from a cache that lags.
	for name, arrived := range map[string]time.Time{"during": began.Add(time.Second), "before": began.Add(-time.Second)} {
		for _, c := range []struct {
			event                 string
			deleted, listHoldsApp bool
		}{{"a change", false, true}, {"a deletion", true, true}, {"a creation", false, false}} {
			l := newStateTracker(fleet.InstanceSettings{}, nil, began.Add(-time.Hour))
			l.watched(webAt(11, fleet.Degraded), c.deleted, arrived)
			l.take()
			if c.listHoldsApp {
				l.listed(webAt(10, fleet.Healthy), began, began.Add(2*time.Second))
			}
			l.swept(began, 10, nil)
			if len(l.take()) > 0 {
				t.Errorf("the list undid %s that came %s it", c.event, name)
			}
		}
	}
}

func TestReconcilesAreDatedByArgosysClock(t *testing.T) {
	for _, skew := range []time.Duration{-time.Hour, time.Hour} {
		l := newStateTracker(fleet.InstanceSettings{}, nil, began)
		see := func(version uint64, reconciled, now time.Time) time.Time {
			app := webAt(version, fleet.Healthy)
			app.ReconciledAt = reconciled.Add(skew)
			l.watched(app, false, now)
			return time.Unix(l.reconciledAt.Load(), 0)
		}
		later := began.Add(3 * time.Minute)
		if got := see(1, began, began); got.After(began) {
			t.Errorf("off by %s, the first is in the future: %s", skew, got)
		}
		if got := see(2, later, later); !got.Equal(later) {
			t.Errorf("off by %s, a working controller reads as of %s", skew, got)
		}
		if got := see(3, later, later.Add(time.Hour)); !got.Equal(later) {
			t.Errorf("off by %s, a stalled controller reads as of %s", skew, got)
		}
	}
}
