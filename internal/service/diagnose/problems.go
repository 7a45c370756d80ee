package diagnose

import (
	"context"
	"slices"
	"sync"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
	"argosy.example/argosy/internal/service/inspect"
)

const (
	maxGroups  = 50
	maxMembers = 50
	// A cause that takes requests to find is diagnosed in the background, a few at a time, and
	// only while someone is asking.
	diagnosisWorkers = 3
	causeTTL         = 5 * time.Minute
	causeWait        = 500 * time.Millisecond
)

// Problems are the failing services within a scope, grouped by cause.
type Problems struct {
	Groups       []fleet.ProblemGroup // the most urgent first
	Total        int                  // of groups
	Services     int
	Acknowledged []*fleet.Service
}

// causeCache holds the latest finding about each failing service.
type causeCache struct {
	mu      sync.Mutex
	byID    map[int64]*cachedCause
	workers int
	waiting []*fleet.Service
	idle    chan struct{} // closed when nothing is being diagnosed
}

type cachedCause struct {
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
func (d *Diagnoser) Problems(ctx context.Context, scope fleet.Scope) Problems {
	var problems Problems
	failing := slices.DeleteFunc(d.failing(scope), func(s *fleet.Service) bool {
		if s.Acknowledgement.Holds(time.Now()) {
			problems.Acknowledged = append(problems.Acknowledged, s)
			return true
		}
		return false
	})
	groups, due := d.group(failing)
	if len(due) > 0 {
		select {
		case <-d.diagnoseInBackground(ctx, due):
		case <-time.After(causeWait):
		}
		groups, _ = d.group(failing)
	}
	problems.Total = len(groups)
	for _, g := range groups {
		problems.Services += len(g.members)
	}
	for _, g := range groups[:min(len(groups), maxGroups)] {
		shown := fleet.ProblemGroup{
			Cause: g.Cause, Summary: g.Summary, Total: len(g.members), Services: d.index.Present(g.members[:min(len(g.members), maxMembers)]),
		}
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

// stillProgressing is a service that is still Progressing well after its last sync. Argo CD says no worse
// of a crash loop whose container comes up for a moment each time, so it may be failing.
func stillProgressing(s *fleet.Service) bool {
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
func (d *Diagnoser) failing(scope fleet.Scope) []*fleet.Service {
	var services []*fleet.Service
	for _, s := range d.index.Select(scope, &fleet.Filter{}) {
		if s.Problem != nil || stillProgressing(s) {
			services = append(services, s)
		}
	}
	index.ByUrgency.Sort(services)
	return services
}

// group also gives the services, among those that would be shown, whose cause is yet to be found.
func (d *Diagnoser) group(failing []*fleet.Service) (groups []*group, due []*fleet.Service) {
	shared := map[string]*group{}
	d.causes.mu.Lock()
	defer d.causes.mu.Unlock()
	for _, s := range failing {
		finding, found := conditionFinding(s)
		if !found {
			var fresh bool
			finding, fresh = d.causes.get(s)
			if !fresh && len(groups) < maxGroups && len(due) < maxGroups {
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

// get gives what was last found of a service, or else Argo CD's own message. Its caller holds the lock.
func (k *causeCache) get(s *fleet.Service) (finding fleet.Finding, fresh bool) {
	known := k.byID[s.ID]
	switch {
	case known != nil && known.state == inspect.Fingerprint(s) && known.Cause == fleet.CauseProgressing:
		return known.Finding, time.Since(known.at) < causeTTL/10
	case known != nil && known.state == inspect.Fingerprint(s):
		return known.Finding, time.Since(known.at) < causeTTL
	case s.Problem != nil:
		finding.Summary = s.Problem.Message
	}
	return finding, false
}

// diagnoseInBackground replaces the queue of services to diagnose, and gives a channel that closes when it is empty.
func (d *Diagnoser) diagnoseInBackground(ctx context.Context, due []*fleet.Service) <-chan struct{} {
	k := &d.causes
	k.mu.Lock()
	defer k.mu.Unlock()
	k.waiting = due
	if k.workers == 0 {
		k.idle = make(chan struct{})
	}
	if k.byID == nil {
		k.byID = map[int64]*cachedCause{}
	}
	for ; k.workers < diagnosisWorkers; k.workers++ {
		go func() {
			for service := k.next(); service != nil; service = k.next() {
				finding := d.findCause(context.WithoutCancel(ctx), service)
				k.mu.Lock()
				k.byID[service.ID] = &cachedCause{finding, inspect.Fingerprint(service), time.Now()}
				k.mu.Unlock()
			}
		}()
	}
	return k.idle
}

func (k *causeCache) next() (service *fleet.Service) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.waiting) > 0 {
		service, k.waiting = k.waiting[0], k.waiting[1:]
		return service
	}
	k.workers--
	if k.workers == 0 {
		close(k.idle)
	}
	return nil
}

func (d *Diagnoser) findCause(ctx context.Context, service *fleet.Service) fleet.Finding {
	if s, err := d.inspector.Subject(d.index.Present([]*fleet.Service{service})[0]); err == nil {
		if finding, err := d.mainFinding(ctx, s); err == nil {
			return fleet.Finding{Cause: finding.Cause, Summary: finding.Summary, Shared: finding.Shared}
		}
	}
	return fleet.Finding{Cause: fleet.CauseUnknown, Summary: "The cause is unknown: the service could not be looked into."}
}

// SameCause gives the services within scope that are known to share a failing service's cause, itself among them.
func (d *Diagnoser) SameCause(scope fleet.Scope, service *fleet.Service) []*fleet.Service {
	groups, _ := d.group(d.failing(scope))
	for _, g := range groups {
		if slices.ContainsFunc(g.members, func(member *fleet.Service) bool { return member.ID == service.ID }) {
			return g.members
		}
	}
	return []*fleet.Service{service}
}
