package alert

import (
	"slices"
	"time"

	"argosy.example/argosy/internal/alert/condition"
	"argosy.example/argosy/internal/fleet"
)

// gatherTime is how long a change waits for others, so that many failing together make one message.
const gatherTime = 2 * time.Second

// tracked is one subject of one rule.
type tracked struct {
	fleet.Alert
	pending bool // the condition holds, though perhaps not yet for long enough
	firing  bool
	stored  bool
	// These are Since and NotifiedAt by the monotonic clock.
	pendingSince, firstNotice time.Time
}

// finding is a subject for which a condition does not plainly fail to hold.
type finding struct {
	state     condition.State
	summary   string
	serviceID int64
	labels    func() map[string]string
}

// tracker follows the subjects of one rule. It does no I/O.
type tracker struct {
	rule      fleet.Rule
	condition *condition.Condition
	subjects  map[string]*tracked
	// dueSince is when the oldest change that receivers have not been told of came about.
	dueSince time.Time
}

func newTracker(rule fleet.Rule) *tracker {
	return &tracker{rule: rule, condition: condition.Named(rule.When), subjects: map[string]*tracked{}}
}

// restore takes over an alert that was stored as firing.
func (t *tracker) restore(alert fleet.Alert, now time.Time) {
	age := max(now.Sub(alert.NotifiedAt), 0)
	t.subjects[alert.Subject] = &tracked{Alert: alert, firing: true, stored: true, firstNotice: now.Add(-age)}
}

// observe takes the findings by subject. For any other subject the condition is absent.
func (t *tracker) observe(findings map[string]finding, now time.Time) {
	// A stored alert that is older than its rule is taken for one of a removed rule, and deleted.
	since := now.UTC()
	if since.Before(t.rule.CreatedAt) {
		since = t.rule.CreatedAt
	}
	for subject, f := range findings {
		s := t.subjects[subject]
		switch {
		case f.state == condition.Undecided && s != nil:
			s.pending = false
		case f.state != condition.Holds:
		case s == nil:
			t.subjects[subject] = &tracked{pending: true, pendingSince: now, Alert: fleet.Alert{
				Rule: t.rule.Name, Subject: subject, ServiceID: f.serviceID, Since: since,
				Labels: f.labels(), Annotations: map[string]string{"summary": f.summary},
			}}
		case !s.pending && !s.firing && !s.stored:
			s.pending, s.pendingSince = true, now
			s.Since, s.Annotations = since, map[string]string{"summary": f.summary}
		default:
			s.pending, s.firing = true, s.firing || s.stored
		}
	}
	for subject, s := range t.subjects {
		if findings[subject].state == condition.Absent {
			s.pending, s.firing = false, false
		}
	}
}

// transitions are what has changed for a rule's receivers and for the store.
type transitions struct {
	started, ended   []*tracked // to be sent
	silenced, lapsed []*tracked // to be stored or deleted, and not sent
}

func (n transitions) isEmpty() bool {
	return len(n.started)+len(n.ended)+len(n.silenced)+len(n.lapsed) == 0
}

// due moves alerts on by the clock, and gives the transitions once they have had time to gather.
func (t *tracker) due(silences []fleet.Silence, now time.Time) (n transitions) {
	wait := t.rule.Duration()
	if t.condition.Heartbeat != "" {
		wait = 0
	}
	for subject, s := range t.subjects {
		s.firing = s.firing || (s.pending && now.Sub(s.pendingSince) >= wait)
		notified := !s.NotifiedAt.IsZero()
		switch {
		case s.firing && !notified && !isSilenced(silences, &s.Alert, now):
			n.started = append(n.started, s)
		case s.firing && !s.stored:
			n.silenced = append(n.silenced, s)
		case s.firing:
		case notified:
			n.ended = append(n.ended, s)
		case s.stored:
			n.lapsed = append(n.lapsed, s)
		case !s.pending:
			delete(t.subjects, subject)
		}
	}
	switch {
	case n.isEmpty():
		t.dueSince = time.Time{}
	case t.dueSince.IsZero():
		t.dueSince = now
	case now.Sub(t.dueSince) >= gatherTime:
		return n
	}
	return transitions{}
}

// markNotified records that the transitions have been stored and queued.
func (t *tracker) markNotified(n transitions, now time.Time) {
	t.dueSince = time.Time{}
	for _, s := range n.started {
		s.stored, s.NotifiedAt, s.firstNotice = true, now.UTC(), now
	}
	for _, s := range n.silenced {
		s.stored = true
	}
	for _, s := range slices.Concat(n.ended, n.lapsed) {
		delete(t.subjects, s.Subject)
	}
}

func isSilenced(silences []fleet.Silence, alert *fleet.Alert, now time.Time) bool {
	for i := range silences {
		if silences[i].Covers(alert, now) {
			return true
		}
	}
	return false
}
