package alert

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
)

const (
	tick = 250 * time.Millisecond
	// restSurvey is how often an unchanged fleet is looked at, for the conditions that come with time.
	restSurvey = 15 * time.Second
	// restartPoll is how often recorded restarts are read, since they make no change in the index.
	restartPoll = time.Second
	// An Alertmanager forgets an alert that is not repeated.
	reminderInterval = 2 * time.Minute
	defaultHeartbeat = 5 * time.Minute
)

// evaluator is the state of the one replica that evaluates rules.
type evaluator struct {
	*Alerter
	started    time.Time
	edits      int64
	rules      map[string]*tracker
	silences   []fleet.Silence
	surveyedAt time.Time
	changed    bool
	restarted  []int64
	polledAt   time.Time
	// Deployments are read from the timeline, so that each is announced once whatever restarts.
	read          int64
	deployments   []fleet.Event
	deployedSince time.Time
	remindedAt    map[string]time.Time
}

// Evaluate turns the fleet's state into queued notices until ctx ends. One replica runs it.
func (a *Alerter) Evaluate(ctx context.Context) {
	e := &evaluator{Alerter: a, started: time.Now(), remindedAt: map[string]time.Time{}}
	changes := a.index.Subscribe(ctx)
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for failing := false; ; {
		select {
		case <-changes.Ready:
			changes.Take()
			e.changed = true
		default:
		}
		err := e.step(ctx, time.Now().UTC())
		if err != nil && !failing && ctx.Err() == nil {
			slog.Error("Could not evaluate alerts; trying again", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

func (e *evaluator) step(ctx context.Context, now time.Time) error {
	if err := e.load(ctx, now); err != nil {
		return err
	}
	if err := e.look(ctx, now); err != nil {
		return err
	}
	return e.tell(ctx, now)
}

// load reads rules and silences when they have been edited, and at first the alerts that were firing.
func (e *evaluator) load(ctx context.Context, now time.Time) error {
	edits, announced, err := e.store.Alerting(ctx)
	if err != nil || edits == e.edits {
		return err
	}
	rules, err := e.store.Rules(ctx)
	if err != nil {
		return err
	}
	if e.silences, err = e.store.Silences(ctx, now); err != nil {
		return err
	}
	firing, err := e.store.Alerts(ctx)
	if err != nil {
		return err
	}
	trackers := map[string]*tracker{}
	for _, rule := range rules {
		if trackers[rule.Name] = e.rules[rule.Name]; trackers[rule.Name] == nil || !trackers[rule.Name].rule.CreatedAt.Equal(rule.CreatedAt) {
			trackers[rule.Name] = &tracker{rule: rule, subjects: map[string]*tracked{}}
		}
	}
	var orphans store.AlertChanges
	for _, alert := range firing {
		if t := trackers[alert.Rule]; t == nil || alert.Since.Before(t.rule.CreatedAt) {
			orphans.Ended = append(orphans.Ended, alert)
		} else if t.subjects[alert.Subject] == nil {
			t.subjects[alert.Subject] = &tracked{Alert: alert, firing: true, stored: true}
		}
	}
	if err := e.store.SaveAlerts(ctx, &orphans); err != nil {
		return err
	}
	if e.rules == nil {
		e.read = announced
	}
	e.rules, e.edits, e.changed = trackers, edits, true
	return nil
}

func (e *evaluator) pollRestarts(ctx context.Context, now time.Time) error {
	if now.Sub(e.polledAt) < restartPoll || !watches(e.rules, "restarting") {
		return nil
	}
	restarted, err := e.store.Restarted(ctx, now.Add(-restartWindow))
	if err != nil {
		return err
	}
	slices.Sort(restarted)
	e.changed, e.restarted, e.polledAt = e.changed || !slices.Equal(restarted, e.restarted), restarted, now
	return nil
}

func (e *evaluator) look(ctx context.Context, now time.Time) error {
	if err := e.pollRestarts(ctx, now); err != nil {
		return err
	}
	rested := now.Sub(e.surveyedAt)
	// A busy fleet is surveyed less often the more rules there are.
	if rested < restSurvey && (!e.changed || rested < min(time.Duration(len(e.rules))*20*time.Millisecond, time.Second)) {
		return nil
	}
	if len(e.rules) > 0 {
		s, err := e.survey(ctx, e.rules, facts{now: now, started: e.started, restarted: e.restarted})
		if err != nil {
			return err
		}
		for _, t := range e.rules {
			t.see(s.findings(t), now)
		}
	}
	events, read, err := e.store.EventsAfter(ctx, e.read, fleet.EventDeployed)
	if err != nil {
		return err
	}
	if len(e.deployments) == 0 {
		e.deployedSince = now
	}
	e.deployments, e.read, e.surveyedAt, e.changed = append(e.deployments, events...), read, now, false
	return nil
}

// tell stores and queues all that is due in one transaction. If that fails, all of it is still due.
func (e *evaluator) tell(ctx context.Context, now time.Time) error {
	var changes store.AlertChanges
	newsOf, deployedOf := map[*tracker]news{}, map[*tracker][]fleet.Alert{}
	var fresh []*fleet.Alert
	announcing := len(e.deployments) > 0 && now.Sub(e.deployedSince) >= gatherTime
	for _, t := range e.rules {
		if n := t.due(e.silences, now); !n.isEmpty() {
			newsOf[t] = n
			for _, s := range n.started {
				fresh = append(fresh, &s.Alert)
			}
		}
		if announcing && t.rule.When == deployed {
			deployedOf[t] = e.deployedFor(&t.rule, now)
			for i := range deployedOf[t] {
				fresh = append(fresh, &deployedOf[t][i])
			}
		}
	}
	e.annotate(ctx, fresh)
	for t, n := range newsOf {
		e.record(&changes, &t.rule, n, now)
	}
	for t, alerts := range deployedOf {
		changes.Messages = append(changes.Messages, e.messages(&t.rule, notice{alerts: alerts, at: now})...)
	}
	reminded := e.remind(&changes, newsOf, now)
	if announcing {
		changes.Announced = e.read
	} else if len(newsOf)+len(reminded) == 0 {
		return nil
	}
	if err := e.store.SaveAlerts(ctx, &changes); err != nil {
		return err
	}
	for t, n := range newsOf {
		t.told(n, now)
	}
	for _, name := range reminded {
		e.remindedAt[name] = now
	}
	if announcing {
		e.deployments = nil
	}
	e.wake()
	return nil
}

func (e *evaluator) record(changes *store.AlertChanges, rule *fleet.Rule, n news, now time.Time) {
	started, ended := alertsOf(n.started), alertsOf(n.ended)
	for i := range started {
		started[i].NotifiedAt = now
	}
	changes.Firing = slices.Concat(changes.Firing, started, alertsOf(n.silenced))
	changes.Ended = slices.Concat(changes.Ended, ended, alertsOf(n.lapsed))
	changes.Messages = slices.Concat(changes.Messages,
		e.messages(rule, notice{alerts: started, at: now}), e.messages(rule, notice{alerts: ended, resolved: true, at: now}))
	if rule.When == heartbeat {
		return
	}
	for _, alert := range started {
		changes.Events = append(changes.Events, fleet.Event{
			At: now, Kind: fleet.EventAlert, ServiceID: alert.ServiceID, Warning: true, Message: "The alert " + rule.Name + " fired for " + alert.Subject + ". " + alert.Annotations["summary"],
		})
	}
	for _, alert := range ended {
		changes.Events = append(changes.Events, fleet.Event{At: now, Kind: fleet.EventAlert, ServiceID: alert.ServiceID, Message: "The alert " + rule.Name + " ended for " + alert.Subject + "."})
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

func (e *evaluator) deployedFor(rule *fleet.Rule, now time.Time) (alerts []fleet.Alert) {
	inScope := e.index.MatchingIDs(fleet.Everything, &rule.Filter)
	for _, event := range e.deployments {
		service, found := e.index.ByID(fleet.Everything, event.ServiceID)
		if !found || event.At.Before(rule.CreatedAt.Truncate(time.Millisecond)) || !slices.Contains(inScope, service.ID) {
			continue
		}
		alert := fleet.Alert{
			Rule: rule.Name, Subject: service.String(), ServiceID: service.ID, Since: event.At, Labels: rule.ServiceLabels(&service),
			Annotations: map[string]string{"summary": "It is deployed at " + event.To + ", and healthy."},
		}
		if alert.Labels["run"] = strconv.Itoa(event.Run); !isSilenced(e.silences, &alert, now) {
			alerts = append(alerts, alert)
		}
	}
	return alerts
}

// remind repeats a heartbeat to every receiver, and other firing alerts to Alertmanagers.
func (e *evaluator) remind(changes *store.AlertChanges, hasNews map[*tracker]news, now time.Time) (reminded []string) {
	for name, t := range e.rules {
		interval := reminderInterval
		if t.rule.When == heartbeat {
			interval = cmp.Or(t.rule.Duration(), defaultHeartbeat)
		}
		if _, busy := hasNews[t]; busy || now.Sub(e.remindedAt[name]) < interval {
			continue
		}
		var firing []*tracked
		overdue := false
		for _, s := range t.subjects {
			if s.firing && !s.NotifiedAt.IsZero() {
				firing, overdue = append(firing, s), overdue || now.Sub(s.NotifiedAt) >= interval
			}
		}
		if overdue {
			reminded = append(reminded, name)
			changes.Messages = append(changes.Messages, e.messages(&t.rule, notice{alerts: alertsOf(firing), at: now, reminder: true})...)
		}
	}
	return reminded
}
