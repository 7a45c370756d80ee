package alert

import (
	"slices"
	"time"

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
}

// finding is a subject for which a condition does not plainly fail to hold.
type finding struct {
	state     state
	summary   string
	serviceID int64
	labels    func() map[string]string
}

// tracker follows the subjects of one rule. It does no I/O.
type tracker struct {
	rule     fleet.Rule
	subjects map[string]*tracked
	// dueSince is when the oldest change that receivers have not been told of came about.
	dueSince time.Time
}

// see takes the findings by subject. For any other subject the condition is absent.
func (t *tracker) see(findings map[string]finding, now time.Time) {
	// A stored alert that is older than its rule is taken for one of a removed rule, and deleted.
	if now.Before(t.rule.CreatedAt) {
		now = t.rule.CreatedAt
	}
	for subject, f := range findings {
		s := t.subjects[subject]
		switch {
		case f.state == undecided && s != nil:
			s.pending = false
		case f.state != holds:
		case s == nil:
			t.subjects[subject] = &tracked{pending: true, Alert: fleet.Alert{
				Rule: t.rule.Name, Subject: subject, ServiceID: f.serviceID, Since: now, Labels: f.labels(), Annotations: map[string]string{"summary": f.summary},
			}}
		case !s.pending && !s.firing && !s.stored:
			s.pending, s.Since, s.Annotations = true, now, map[string]string{"summary": f.summary}
		default:
			s.pending, s.firing = true, s.firing || s.stored
		}
	}
	for subject, s := range t.subjects {
		if findings[subject].state == absent {
			s.pending, s.firing = false, false
		}
	}
}

// news is what has changed for a rule's receivers and for the store.
type news struct {
	started, ended   []*tracked // to be sent
	silenced, lapsed []*tracked // to be stored or deleted, and not sent
}

func (n news) isEmpty() bool { return len(n.started)+len(n.ended)+len(n.silenced)+len(n.lapsed) == 0 }

// due moves alerts on by the clock, and gives the news once it has had time to gather.
func (t *tracker) due(silences []fleet.Silence, now time.Time) (n news) {
	wait := t.rule.Duration()
	if t.rule.When == heartbeat {
		wait = 0
	}
	for subject, s := range t.subjects {
		s.firing = s.firing || (s.pending && now.Sub(s.Since) >= wait)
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
	return news{}
}

// told records that the news has been stored and queued.
func (t *tracker) told(n news, now time.Time) {
	t.dueSince = time.Time{}
	for _, s := range n.started {
		s.stored, s.NotifiedAt = true, now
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
