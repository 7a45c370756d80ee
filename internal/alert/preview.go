package alert

import (
	"context"
	"slices"
	"time"

	"argosy.example/argosy/internal/alert/condition"
	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
)

const previewPeriod = 7 * 24 * time.Hour

// Preview replays last week against a rule.
func (a *Alerter) Preview(ctx context.Context, rule fleet.Rule, now time.Time) (api.AlertPreview, error) {
	rule.Name = "preview"
	if err := condition.NormalizeRule(&rule); err != nil {
		return api.AlertPreview{}, err
	}
	replay := condition.Named(rule.When).Preview
	if replay.Outages {
		return a.previewGaps(ctx, &rule, now)
	}
	if replay.EventKind == "" {
		return api.AlertPreview{}, nil
	}
	history := map[int64][]fleet.Event{}
	err := a.store.EachEvent(ctx, store.EventQuery{
		All: rule.Filter.IsZero(), Services: a.index.MatchingIDs(fleet.Everything, &rule.Filter),
		Kinds: []string{replay.EventKind}, Since: now.Add(-previewPeriod),
	}, func(event *fleet.Event) {
		history[event.ServiceID] = append(history[event.ServiceID], fleet.Event{At: event.At, To: event.To})
	})
	preview := api.AlertPreview{Known: true}
	for _, events := range history {
		alerts := len(events)
		slices.Reverse(events)
		if replay.StateOf != nil {
			alerts = countFirings(events, replay.StateOf, rule.Duration(), now)
		}
		preview.Alerts += alerts
		if alerts > 0 {
			preview.Subjects++
		}
	}
	return preview, err
}

// countFirings takes one service's events, oldest first.
func countFirings(events []fleet.Event, stateOf func(string) condition.State, wait time.Duration, now time.Time) (firings int) {
	var since time.Time
	firing := false
	advanceTo := func(at time.Time) {
		if !firing && !since.IsZero() && at.Sub(since) >= max(wait, gatherTime) {
			firing = true
			firings++
		}
	}
	for _, event := range events {
		advanceTo(event.At)
		switch result := stateOf(event.To); {
		case result != condition.Holds:
			since, firing = time.Time{}, firing && result == condition.Undecided
		case since.IsZero():
			since = event.At
		}
	}
	advanceTo(now)
	return firings
}

func (a *Alerter) previewGaps(ctx context.Context, rule *fleet.Rule, now time.Time) (api.AlertPreview, error) {
	var names []string
	for _, instance := range a.index.Instances(fleet.Everything) {
		if coversInstance(rule, &instance) {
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
