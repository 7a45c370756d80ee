package inspect

import (
	"context"
	"slices"
	"sync"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
)

const (
	maxGroups  = 50
	maxMembers = 50
	// A cause that takes requests to find is looked into in the background, a few at a time, and
	// only while someone is asking.
	parallelInquiries = 3
	causeLife         = 5 * time.Minute
	causeWait         = 500 * time.Millisecond
)

// Problems are the failing services within a scope, grouped by cause.
type Problems struct {
	Groups       []fleet.ProblemGroup // the most urgent first
	Total        int                  // of groups
	Services     int
	Acknowledged []*fleet.Service
}

// knownCauses holds the latest finding about each failing service.
type knownCauses struct {
	mu        sync.Mutex
	byID      map[int64]*knownCause
	inquiring int
	waiting   []*fleet.Service
	idle      chan struct{} // closed when nothing is being looked into
}

type knownCause struct {
	fleet.Finding
	state string // the service's fingerprint
	at    time.Time
}

type group struct {
	fleet.Finding
	members []*fleet.Service
}

// Problems groups the failing services that share a cause. A cause that Argo CD's conditions give
// costs no request; others are filled in as they are found.
func (i *Inspector) Problems(ctx context.Context, scope fleet.Scope) Problems {
	var problems Problems
	failing := slices.DeleteFunc(i.failing(scope), func(s *fleet.Service) bool {
		if s.Acknowledgement.Holds(time.Now()) {
			problems.Acknowledged = append(problems.Acknowledged, s)
			return true
		}
		return false
	})
	groups, due := i.group(failing)
	if len(due) > 0 {
		select {
		case <-i.lookInto(ctx, due):
		case <-time.After(causeWait):
		}
		groups, _ = i.group(failing)
	}
	problems.Total = len(groups)
	for _, g := range groups {
		problems.Services += len(g.members)
	}
	for _, g := range groups[:min(len(groups), maxGroups)] {
		shown := fleet.ProblemGroup{Cause: g.Cause, Summary: g.Summary, Total: len(g.members), Services: i.index.Present(g.members[:min(len(g.members), maxMembers)])}
		for _, member := range g.members {
			shown.Production = shown.Production || member.Guarded()
			if since := failingSince(member); !since.IsZero() && (shown.Since.IsZero() || since.Before(shown.Since)) {
				shown.Since = since
			}
		}
		problems.Groups = append(problems.Groups, shown)
	}
	return problems
}

// lingering is a service that is still Progressing well after its last sync. Argo CD says no worse
// of a crash loop whose container comes up for a moment each time, so it may be failing.
func lingering(s *fleet.Service) bool {
	last := s.LastOperation
	return s.Health == fleet.Progressing && (last == nil || (last.FinishedAt != nil && time.Since(*last.FinishedAt) > slowStart))
}

func failingSince(s *fleet.Service) time.Time {
	if s.Problem != nil {
		return s.Problem.Since
	}
	return s.HealthSince
}

// failing gives the services that have a problem or may have one, the most urgent first.
func (i *Inspector) failing(scope fleet.Scope) []*fleet.Service {
	var services []*fleet.Service
	for _, s := range i.index.Select(scope, &fleet.Filter{}) {
		if s.Problem != nil || lingering(s) {
			services = append(services, s)
		}
	}
	index.ByUrgency.Sort(services)
	return services
}

// group also gives the services, among those that would be shown, whose cause is yet to be found.
func (i *Inspector) group(failing []*fleet.Service) (groups []*group, due []*fleet.Service) {
	shared := map[string]*group{}
	i.known.mu.Lock()
	defer i.known.mu.Unlock()
	for _, s := range failing {
		finding, found := conditionFinding(s)
		if !found {
			var fresh bool
			if finding, fresh = i.known.about(s); !fresh && len(groups) < maxGroups && len(due) < maxGroups {
				due = append(due, s)
			}
		}
		if s.Problem == nil && slices.Contains([]fleet.Cause{"", fleet.CauseNone, fleet.CauseProgressing, fleet.CauseUnknown}, finding.Cause) {
			continue
		}
		key := string(finding.Cause) + " " + finding.Shared
		if shared[key] == nil || finding.Shared == "" {
			shared[key] = &group{Finding: finding}
			groups = append(groups, shared[key])
		}
		shared[key].members = append(shared[key].members, s)
	}
	return groups, due
}

// about gives what was last found of a service, or else Argo CD's own message. Its caller holds the lock.
func (k *knownCauses) about(s *fleet.Service) (finding fleet.Finding, fresh bool) {
	known := k.byID[s.ID]
	switch {
	case known != nil && known.state == fingerprint(s) && known.Cause == fleet.CauseProgressing:
		return known.Finding, time.Since(known.at) < causeLife/10
	case known != nil && known.state == fingerprint(s):
		return known.Finding, time.Since(known.at) < causeLife
	case s.Problem != nil:
		finding.Summary = s.Problem.Message
	}
	return finding, false
}

// lookInto replaces the queue of services to diagnose, and gives a channel that closes when it is empty.
func (i *Inspector) lookInto(ctx context.Context, due []*fleet.Service) <-chan struct{} {
	k := &i.known
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.waiting = due; k.inquiring == 0 {
		k.idle = make(chan struct{})
	}
	if k.byID == nil {
		k.byID = map[int64]*knownCause{}
	}
	for ; k.inquiring < parallelInquiries; k.inquiring++ {
		go func() {
			for service := k.next(); service != nil; service = k.next() {
				finding := i.findCause(context.WithoutCancel(ctx), service)
				k.mu.Lock()
				k.byID[service.ID] = &knownCause{finding, fingerprint(service), time.Now()}
				k.mu.Unlock()
			}
		}()
	}
	return k.idle
}

func (k *knownCauses) next() (service *fleet.Service) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.waiting) > 0 {
		service, k.waiting = k.waiting[0], k.waiting[1:]
	} else if k.inquiring--; k.inquiring == 0 {
		close(k.idle)
	}
	return service
}

func (i *Inspector) findCause(ctx context.Context, service *fleet.Service) fleet.Finding {
	if s, err := i.Subject(i.index.Present([]*fleet.Service{service})[0]); err == nil {
		if finding, err := s.mainFinding(ctx); err == nil {
			return fleet.Finding{Cause: finding.Cause, Summary: finding.Summary, Shared: finding.Shared}
		}
	}
	return fleet.Finding{Cause: fleet.CauseUnknown, Summary: "The cause is unknown: the service could not be looked into."}
}

// SameCause gives the services within scope that are known to share a failing service's cause, itself among them.
func (i *Inspector) SameCause(scope fleet.Scope, service *fleet.Service) []*fleet.Service {
	groups, _ := i.group(i.failing(scope))
	for _, g := range groups {
		if slices.ContainsFunc(g.members, func(member *fleet.Service) bool { return member.ID == service.ID }) {
			return g.members
		}
	}
	return []*fleet.Service{service}
}
