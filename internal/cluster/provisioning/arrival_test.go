package provisioning

import (
	"testing"
	"time"

	"argosy.example/argosy/internal/fleet"
)

func service(health string, stale bool) (s fleet.Service) {
	s.Name, s.Health, s.Sync, s.Stale = "web", health, "Synced", stale
	return s
}

func TestHowATimelineEnds(t *testing.T) {
	start := time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC)
	healthy, degraded := service(fleet.Healthy, false), service("Degraded", false)
	type moment struct {
		after    time.Duration
		services []fleet.Service
	}
	for name, c := range map[string]struct {
		unfinished bool
		seen       []moment
		want       fleet.Status
		failedStep string
	}{
		"healthy and steady": {
			seen: []moment{{time.Second, []fleet.Service{healthy}}, {time.Minute, []fleet.Service{healthy}}}, want: fleet.Success,
		},
		"a second one follows": {
			seen: []moment{{time.Second, []fleet.Service{healthy}}, {time.Minute, []fleet.Service{healthy, degraded}}}, want: fleet.Pending,
		},
		"stale health is no health": {
			seen: []moment{
				{time.Second, []fleet.Service{service(fleet.Healthy, true)}}, {time.Minute, []fleet.Service{service(fleet.Healthy, true)}},
			},
			want: fleet.Pending,
		},
		"never healthy": {
			seen: []moment{{2 * time.Hour, []fleet.Service{degraded}}}, want: fleet.Failed, failedStep: fleet.StageHealthy,
		},
		"no applications": {seen: []moment{{2 * time.Hour, nil}}, want: fleet.Success},
		"steady across a step back": {want: fleet.Success, seen: []moment{
			{time.Second, []fleet.Service{healthy}}, {-time.Hour, []fleet.Service{healthy}}, {-59 * time.Minute, []fleet.Service{healthy}},
		}},
		"dead after a step back": {
			unfinished: true, seen: []moment{{-time.Hour, nil}, {-time.Hour / 2, nil}}, want: fleet.Failed, failedStep: "create",
		},
		"a quiet reconciler": {unfinished: true, seen: []moment{{time.Minute, nil}}, want: fleet.Running},
		"a dead reconciler":  {unfinished: true, seen: []moment{{time.Hour, nil}}, want: fleet.Failed, failedStep: "create"},
	} {
		timeline := fleet.Timeline{ReportedAt: start, TimelineReport: fleet.TimelineReport{Action: fleet.TimelineCreate, FinishedAt: start}}
		timeline.Arrival = awaited(&timeline.TimelineReport)
		if c.unfinished {
			timeline.FinishedAt, timeline.Steps = time.Time{}, []fleet.TimelineStep{{Stage: "create", Status: fleet.Running}}
		}
		for _, m := range c.seen {
			view{now: start.Add(m.after), services: m.services}.advance(&timeline)
		}
		timeline.Settle()
		if timeline.Status != c.want || timeline.FailedStep != c.failedStep {
			t.Errorf("%s: got %+v", name, timeline)
		}
	}
}
