package alert

import (
	"cmp"
	"context"
	"slices"
	"time"

	"argosy.example/argosy/internal/alert/condition"
	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
)

const previewPeriod = 7 * 24 * time.Hour

// A step is a subject's state from some time on.
type step struct {
	at    time.Time
	state condition.State
}

// A past has each subject's steps, in any order. A subject is a service's id or a name.
type past map[any][]step

func (p past) add(subject any, at time.Time, state condition.State) {
	p[subject] = append(p[subject], step{at, state})
}

// Preview replays last week against a rule.
func (a *Alerter) Preview(ctx context.Context, rule fleet.Rule, now time.Time) (api.AlertPreview, error) {
	rule.Name = "preview"
	if err := condition.NormalizeRule(&rule); err != nil {
		return api.AlertPreview{}, err
	}
	c, history, since := condition.Named(rule.When), past{}, now.Add(-previewPeriod)
	var err error
	switch replay := c.Preview; {
	case replay.Outages:
		err = a.replayGaps(ctx, &rule, since, history)
	case replay.Problems != "":
		err = a.replayProblems(ctx, &rule, replay.Problems, since, history)
	case replay.Restarts:
		err = a.replayRestarts(ctx, &rule, since, history)
	case replay.Shrinkage:
		err = a.replayShrinkage(ctx, &rule, since, history)
	case replay.EventKind != "":
		err = a.replayEvents(ctx, &rule, c, since, history)
	default:
		return api.AlertPreview{}, nil
	}
	preview := api.AlertPreview{Known: true}
	for _, steps := range history {
		alerts := len(steps)
		if c.OfEvent == nil {
			slices.SortStableFunc(steps, func(a, b step) int { return a.at.Compare(b.at) })
			alerts = countFirings(steps, rule.Duration(), now)
		}
		preview.Alerts += alerts
		if alerts > 0 {
			preview.Subjects++
		}
	}
	return preview, err
}

// countFirings takes one subject's steps, oldest first.
func countFirings(steps []step, wait time.Duration, now time.Time) (firings int) {
	var since time.Time
	firing := false
	for i, s := range steps {
		until := now
		if i+1 < len(steps) {
			until = steps[i+1].at
		}
		switch s.state {
		case condition.Absent:
			since, firing = time.Time{}, false
		case condition.Holds:
			since = cmp.Or(since, s.at)
			if !firing && until.Sub(since) >= max(wait, gatherTime) {
				firing = true
				firings++
			}
		case condition.Undecided:
		}
	}
	return firings
}

func (a *Alerter) replayEvents(ctx context.Context, rule *fleet.Rule, c *condition.Condition, since time.Time, history past) error {
	query := store.EventQuery{All: true, Kinds: []string{c.Preview.EventKind}, Since: since}
	if c.OfCluster == nil {
		query.All, query.Services = rule.Filter.IsZero(), a.index.MatchingIDs(fleet.Everything, &rule.Filter)
	}
	err := a.store.EachEvent(ctx, query, func(event *fleet.Event) {
		switch {
		case c.OfEvent != nil:
			history.add(event.ServiceID, event.At, condition.Holds)
		case c.OfCluster == nil:
			if state, bears := c.Preview.StateOf(event); bears {
				history.add(event.ServiceID, event.At, state)
			}
		case within(rule.Filter.Cluster, event.From):
			if state, bears := c.Preview.StateOf(event); bears {
				history.add(event.From, event.At, state)
			}
		}
	})
	for _, steps := range history {
		slices.Reverse(steps) // so that those of one moment keep their order
	}
	return err
}

func (a *Alerter) replayProblems(ctx context.Context, rule *fleet.Rule, state fleet.ProblemState, since time.Time, history past) error {
	records, err := a.store.Problems(ctx, a.index.MatchingIDs(fleet.Everything, &rule.Filter), since)
	for _, record := range records {
		if record.State == state && condition.IsNews(&record.Problem) {
			history.add(record.ServiceID, record.Since, condition.Holds)
			if record.EndedAt != nil {
				history.add(record.ServiceID, *record.EndedAt, condition.Absent)
			}
		}
	}
	return err
}

// replayRestarts goes by the hour, which is as finely as a week of restarts is kept.
func (a *Alerter) replayRestarts(ctx context.Context, rule *fleet.Rule, since time.Time, history past) error {
	hours := map[int64][]time.Time{}
	err := a.store.EachSample(ctx, a.index.MatchingIDs(fleet.Everything, &rule.Filter), store.CoarseSpan, since, func(m *store.Sample) {
		if m.Restarts > 0 {
			hours[m.ServiceID] = append(hours[m.ServiceID], m.At)
		}
	})
	for id, starts := range hours {
		for _, at := range starts {
			history.add(id, at, condition.Holds)
			if !slices.ContainsFunc(starts, at.Add(store.CoarseSpan).Equal) {
				history.add(id, at.Add(condition.RestartWindow), condition.Absent)
			}
		}
	}
	return err
}

func (a *Alerter) replayShrinkage(ctx context.Context, rule *fleet.Rule, since time.Time, history past) error {
	events, err := a.serviceEvents(ctx, since.Add(-condition.VanishWindow))
	for _, instance := range a.index.Instances(fleet.Everything) {
		if !coversInstance(a.index, rule, &instance) {
			continue
		}
		own, later := events[instance.Name], condition.Shrinkage{}
		var holdsFrom time.Time // the earliest so far, going back
		for i, event := range own {
			// A mass deletion is judged once for each second of it.
			if isLast := i == 0 || own[i-1].At.Unix() != event.At.Unix(); isLast && event.To == "" && event.At.After(since) &&
				shrinkage(own[i:], event.At).Lost(instance.Services+later.SinceStart) > 0 {
				if end := event.At.Add(condition.VanishWindow); holdsFrom.IsZero() || end.Before(holdsFrom) {
					history.add(instance.Name, end, condition.Absent)
				}
				holdsFrom = event.At
				history.add(instance.Name, event.At, condition.Holds)
			}
			later.Undo(&event)
		}
	}
	return err
}

func (a *Alerter) replayGaps(ctx context.Context, rule *fleet.Rule, since time.Time, history past) error {
	var names []string
	for _, instance := range a.index.Instances(fleet.Everything) {
		if coversInstance(a.index, rule, &instance) {
			names = append(names, instance.Name)
		}
	}
	gaps, err := a.store.Gaps(ctx, names, since, 10_000)
	for _, gap := range slices.Backward(gaps) {
		if gap.Cause != fleet.NotRunning {
			history.add(gap.Instance, gap.From, condition.Holds)
			history.add(gap.Instance, *gap.To, condition.Absent)
		}
	}
	return err
}
