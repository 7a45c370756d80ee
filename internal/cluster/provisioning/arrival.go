package provisioning

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
)

const (
	// arrivalTimeout is how long applications are awaited once the reconciler is done.
	arrivalTimeout = time.Hour
	// steadyFor keeps the first of several applications from passing for all of them.
	steadyFor = 5 * time.Second
)

// awaited gives the server's own steps of a timeline.
func awaited(t *fleet.TimelineReport) []fleet.TimelineStep {
	switch {
	case t.Error != "":
		return nil
	case t.Action == fleet.TimelineDelete:
		return []fleet.TimelineStep{{Stage: fleet.StageGone, Status: fleet.Pending}}
	case t.Action == fleet.TimelineCreate:
		return []fleet.TimelineStep{{Stage: fleet.StageApplications, Status: fleet.Pending}, {Stage: fleet.StageHealthy, Status: fleet.Pending}}
	}
	return nil
}

// view is a cluster as the server sees it at one moment.
type view struct {
	now        time.Time
	services   []fleet.Service
	superseded bool // a later timeline has begun
}

func (v view) advance(t *fleet.Timeline) {
	t.Steps, t.Arrival = slices.Clone(t.Steps), slices.Clone(t.Arrival)
	if fleet.ClockWentBack(t.ReportedAt, v.now) {
		t.ReportedAt = v.now
	}
	if t.FinishedAt.IsZero() {
		if v.now.Sub(t.ReportedAt) > reportTimeout {
			abandon(t)
		}
		return
	}
	since := t.ReportedAt // by this server's clock, unlike FinishedAt
	for i := range t.Arrival {
		step := &t.Arrival[i]
		if step.Status == fleet.Pending {
			step.Status, step.StartedAt = fleet.Running, since
		}
		if step.Status == fleet.Running {
			v.checkStep(step)
		}
		if step.Status == fleet.Running && (v.superseded || v.now.Sub(t.ReportedAt) > arrivalTimeout) {
			v.giveUp(t, i)
		}
		if step.Status != fleet.Success {
			return
		}
		since = step.FinishedAt
	}
}

func abandon(t *fleet.Timeline) {
	t.Error = "The reconciler stopped reporting, so how this ended is not known. Its next run goes on from here."
	t.FinishedAt, t.Arrival = t.ReportedAt, nil
	for i := range t.Steps {
		if step := &t.Steps[i]; step.Status == fleet.Running {
			step.Status, step.FinishedAt = fleet.Failed, t.ReportedAt
		}
	}
}

func (v view) checkStep(step *fleet.TimelineStep) {
	total, done := len(v.services), false
	switch step.Stage {
	case fleet.StageApplications:
		step.Message, done = "Waiting for Argo CD to deploy an application to it.", total > 0
		if done {
			step.Message = "First seen: " + names(v.services)
		}
	case fleet.StageGone:
		step.Message, done = "Still in Argo CD: "+names(v.services), total == 0
		if done {
			step.Message = ""
		}
	case fleet.StageHealthy:
		waiting := slices.DeleteFunc(slices.Clone(v.services), func(s fleet.Service) bool {
			return s.Health == fleet.Healthy && s.Sync == "Synced" && !s.Stale
		})
		step.Message = fmt.Sprintf("%d of %s healthy", total-len(waiting), text.Count(total, "application"))
		if len(waiting) > 0 || total == 0 {
			step.Message, step.FinishedAt = step.Message+"; waiting for "+cmp.Or(names(waiting), "one"), time.Time{}
			return
		}
		if step.FinishedAt.IsZero() || fleet.ClockWentBack(step.FinishedAt, v.now) {
			step.FinishedAt = v.now
		}
		done = v.now.Sub(step.FinishedAt) >= steadyFor
	}
	if done {
		step.Status, step.FinishedAt = fleet.Success, cmp.Or(step.FinishedAt, v.now)
	}
}

// giveUp ends the wait. A cluster with no applications has not failed; one with unhealthy ones has.
func (v view) giveUp(t *fleet.Timeline, at int) {
	step := &t.Arrival[at]
	step.FinishedAt = v.now
	if !v.superseded && step.Stage != fleet.StageApplications {
		step.Status, t.Error = fleet.Failed, "After an hour: "+step.Message
		return
	}
	for i := at; i < len(t.Arrival); i++ {
		t.Arrival[i].Status = fleet.Cancelled
	}
	step.Message = "No application came within an hour."
	if v.superseded {
		step.Message = "A later run began first."
	}
}

func names(services []fleet.Service) string {
	var all []string
	for _, s := range services {
		all = append(all, s.Name)
	}
	return text.JoinFirst(all, 5)
}
