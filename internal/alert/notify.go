package alert

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"argosy.example/argosy/internal/alert/condition"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/loop"
	"argosy.example/argosy/internal/store"
)

// notify stores and queues all that is due in one transaction. If that fails, all of it is still due.
func (e *evaluator) notify(ctx context.Context, now time.Time) error {
	var changes store.AlertChanges
	transitionsOf, announcements := map[*tracker]transitions{}, map[*tracker][]fleet.Alert{}
	var fresh []*fleet.Alert
	announcing := len(e.unannounced) > 0 && now.Sub(e.unannouncedSince) >= gatherTime
	starting := map[*tracked]bool{}
	for _, t := range e.inOrder() {
		holdOf := func(s *tracked) hold {
			return hold{silence: silenceOf(e.silences, &s.Alert, now), rule: e.coveringRule(t, s, starting, now)}
		}
		if n := t.due(holdOf, now); !n.isEmpty() {
			transitionsOf[t] = n
			for _, s := range n.started {
				starting[s], fresh = true, append(fresh, &s.Alert)
			}
		}
		if announcing && t.condition.OfEvent != nil {
			announcements[t] = e.announcementsFor(t, now)
			for i := range announcements[t] {
				fresh = append(fresh, &announcements[t][i])
			}
		}
	}
	e.annotate(ctx, fresh)
	for _, t := range e.inOrder() {
		changes.Messages = append(changes.Messages, e.catchUp(t, now.UTC())...)
		if n, changed := transitionsOf[t]; changed {
			e.record(&changes, t, n, now.UTC())
		}
	}
	for t, alerts := range announcements {
		changes.Messages = append(changes.Messages, e.messages(&t.rule, notice{alerts: alerts, at: now.UTC()})...)
	}
	reminded := e.remind(&changes, transitionsOf, now)
	if announcing {
		changes.Announced = e.read
	} else if len(transitionsOf)+len(reminded)+len(changes.Messages) == 0 {
		return nil
	}
	if err := e.store.SaveAlerts(ctx, &changes); err != nil {
		return err
	}
	for t, n := range transitionsOf {
		t.markNotified(n, now)
	}
	for _, t := range e.rules {
		t.untold = nil
	}
	for _, name := range reminded {
		e.remindedAt[name] = now
	}
	if announcing {
		e.unannounced = nil
	}
	loop.Signal(e.queued)
	return nil
}

// catchUp tells receivers that were added to a rule of the alerts that the others know of.
func (e *evaluator) catchUp(t *tracker, now time.Time) []store.Message {
	if len(t.untold) == 0 {
		return nil
	}
	var known []*tracked
	for _, s := range t.subjects {
		if s.isNotified() && s.SilencedBy == "" {
			known = append(known, s)
		}
	}
	if len(known) == 0 {
		t.untold = nil
	}
	return slices.DeleteFunc(e.messages(&t.rule, notice{alerts: alertsOf(known), at: now}), func(m store.Message) bool {
		return !slices.Contains(t.untold, m.Payload.Receiver)
	})
}

func (e *evaluator) record(changes *store.AlertChanges, t *tracker, n transitions, now time.Time) {
	rule, started, ended := &t.rule, alertsOf(n.started), alertsOf(n.ended)
	for i := range started {
		alert := &started[i]
		alert.NotifiedAt, alert.SilencedBy, alert.SilencedUntil, alert.CoveredBy = now, "", time.Time{}, ""
	}
	for i := range ended {
		ended[i] = e.explainEnd(t, ended[i])
	}
	changes.Firing = append(changes.Firing, started...)
	for s, h := range n.held {
		changes.Firing = append(changes.Firing, s.under(h))
	}
	changes.Ended = slices.Concat(changes.Ended, ended, alertsOf(n.lapsed))
	before, after := e.mirrorSilences(t, n, now)
	changes.Messages = slices.Concat(changes.Messages, before,
		e.messages(rule, notice{alerts: started, at: now}), e.messages(rule, notice{alerts: ended, resolved: true, at: now}), after)
	if isHeartbeat(rule) {
		return
	}
	for _, alert := range started {
		changes.Events = append(changes.Events, fleet.Event{
			At: now, Kind: fleet.EventAlert, ServiceID: alert.ServiceID, Warning: true,
			Message: "The alert " + rule.Name + " fired for " + alert.Annotations["summary"],
		})
	}
	for _, alert := range ended {
		changes.Events = append(changes.Events, fleet.Event{
			At: now, Kind: fleet.EventAlert, ServiceID: alert.ServiceID,
			Message: "The alert " + rule.Name + " ended for " + alert.Annotations["summary"],
		})
	}
}

func alertsOf(subjects []*tracked) []fleet.Alert {
	alerts := make([]fleet.Alert, len(subjects))
	for i, s := range subjects {
		alerts[i] = s.Alert
	}
	slices.SortFunc(alerts, func(a, b fleet.Alert) int { return strings.Compare(a.Subject, b.Subject) })
	return alerts
}

func (e *evaluator) announcementsFor(t *tracker, now time.Time) (alerts []fleet.Alert) {
	rule, announcement := &t.rule, t.condition.OfEvent
	inScope := e.index.MatchingIDs(fleet.Everything, &rule.Filter)
	for _, event := range e.unannounced {
		service, found := e.index.ByID(fleet.Everything, event.ServiceID)
		beforeRule := event.At.Before(rule.CreatedAt.Truncate(time.Millisecond)) && !fleet.ClockWentBack(rule.CreatedAt, now)
		if !found || event.Kind != announcement.Kind || beforeRule || !slices.Contains(inScope, service.ID) {
			continue
		}
		alert := fleet.Alert{
			Rule: rule.Name, Subject: service.String(), ServiceID: service.ID, Since: event.At, Labels: rule.ServiceLabels(&service),
			Annotations: map[string]string{"summary": service.Name + ": " + announcement.Summary(&event)},
		}
		alert.Labels["run"] = strconv.Itoa(event.Run)
		if silenceOf(e.silences, &alert, now).ID == "" && (!t.condition.GoodNews || !service.Problem.IsFailing()) {
			alerts = append(alerts, alert)
		}
	}
	return alerts
}

// remind repeats a heartbeat to every receiver, and other firing alerts to Alertmanagers.
func (e *evaluator) remind(changes *store.AlertChanges, changing map[*tracker]transitions, now time.Time) (reminded []string) {
	for name, t := range e.rules {
		interval := reminderInterval
		if isHeartbeat(&t.rule) {
			interval = cmp.Or(t.rule.Duration(), defaultHeartbeat)
		}
		if _, busy := changing[t]; busy || now.Sub(e.remindedAt[name]) < interval {
			continue
		}
		var firing []*tracked
		overdue := false
		for _, s := range t.subjects {
			if s.firing && s.isNotified() && s.SilencedBy == "" {
				firing = append(firing, s)
				overdue = overdue || now.Sub(s.firstNotice) >= interval
			}
		}
		if overdue {
			reminded = append(reminded, name)
			changes.Messages = append(changes.Messages, e.messages(&t.rule, notice{alerts: alertsOf(firing), at: now.UTC(), reminder: true})...)
		}
	}
	return reminded
}

func isHeartbeat(rule *fleet.Rule) bool { return condition.Named(rule.When).Heartbeat != "" }
