package alert

import (
	"context"
	"slices"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
)

const previewPeriod = 7 * 24 * time.Hour

// replays tell, for an event of some kind, what it means for a condition.
var replays = map[string]struct {
	kind    string
	stateOf func(to string) state
}{
	"degraded": {fleet.EventHealth, func(to string) state {
		result, _ := degraded(&fleet.Service{Summary: fleet.Summary{Health: to}}, nil)
		return result
	}},
	"out-of-sync":     {fleet.EventSync, func(to string) state { return holdsIf(to == fleet.OutOfSync) }},
	"error-condition": {fleet.EventCondition, func(to string) state { return holdsIf(to != "") }},
	"run-stuck":       {fleet.EventRun, func(to string) state { return holdsIf(to == string(fleet.Running)) }},
	"run-failed": {fleet.EventRun, func(to string) state {
		if to != string(fleet.Failed) && to != string(fleet.Success) {
			return undecided
		}
		return holdsIf(to == string(fleet.Failed))
	}},
	deployed: {kind: fleet.EventDeployed},
}

// Preview replays last week against a rule.
func (a *Alerter) Preview(ctx context.Context, rule fleet.Rule, now time.Time) (api.AlertPreview, error) {
	rule.Name = "preview"
	if err := NormalizeRule(&rule); err != nil {
		return api.AlertPreview{}, err
	}
	if rule.When == "instance-down" {
		return a.previewGaps(ctx, &rule, now)
	}
	replay, known := replays[rule.When]
	if !known {
		return api.AlertPreview{}, nil
	}
	history := map[int64][]fleet.Event{}
	err := a.store.EachEvent(ctx, store.EventQuery{
		All: rule.Filter.IsZero(), Services: a.index.MatchingIDs(fleet.Everything, &rule.Filter), Kinds: []string{replay.kind}, Since: now.Add(-previewPeriod),
	}, func(event *fleet.Event) {
		history[event.ServiceID] = append(history[event.ServiceID], fleet.Event{At: event.At, To: event.To})
	})
	preview := api.AlertPreview{Known: true}
	for _, events := range history {
		alerts := len(events)
		if slices.Reverse(events); replay.stateOf != nil {
			alerts = countFirings(events, replay.stateOf, rule.Duration(), now)
		}
		if preview.Alerts += alerts; alerts > 0 {
			preview.Subjects++
		}
	}
	return preview, err
}

// countFirings takes one service's events, oldest first.
func countFirings(events []fleet.Event, stateOf func(string) state, wait time.Duration, now time.Time) (firings int) {
	var since time.Time
	firing := false
	reach := func(at time.Time) {
		if !firing && !since.IsZero() && at.Sub(since) >= max(wait, gatherTime) {
			firing = true
			firings++
		}
	}
	for _, event := range events {
		reach(event.At)
		switch result := stateOf(event.To); {
		case result != holds:
			since, firing = time.Time{}, firing && result == undecided
		case since.IsZero():
			since = event.At
		}
	}
	reach(now)
	return firings
}

func (a *Alerter) previewGaps(ctx context.Context, rule *fleet.Rule, now time.Time) (api.AlertPreview, error) {
	var names []string
	for _, instance := range a.index.Instances(fleet.Everything) {
		if within(rule.Filter.Instance, instance.Name) && within(rule.Filter.Cluster, instance.Cluster) {
			names = append(names, instance.Name)
		}
	}
	gaps, err := a.store.Gaps(ctx, names, now.Add(-previewPeriod), 10_000)
	preview, subjects := api.AlertPreview{Known: true}, map[string]bool{}
	for _, gap := range gaps {
		if gap.Cause != fleet.NotRunning && gap.To.Sub(gap.From) >= rule.Duration() {
			preview.Alerts++
			subjects[gap.Instance] = true
		}
	}
	preview.Subjects = len(subjects)
	return preview, err
}
