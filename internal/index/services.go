package index

import (
	"slices"
	"strings"

	"argosy.example/argosy/internal/fleet"
)

// Select gives the live services that match, by name. They are shared: read them, change nothing,
// and pass those that a caller will see through Present.
func (x *Index) Select(scope fleet.Scope, filter *fleet.Filter) []*fleet.Service {
	x.mu.RLock()
	defer x.mu.RUnlock()
	m := x.compile(scope, filter)
	var services []*fleet.Service
	if m.takesAll() {
		services = make([]*fleet.Service, 0, len(x.live))
	}
	for _, e := range x.live {
		if m.matches(e) {
			services = append(services, e.service)
		}
	}
	return services
}

// Present copies services for a caller, with their staleness and their link to Argo CD.
func (x *Index) Present(services []*fleet.Service) []fleet.Service {
	x.mu.RLock()
	defer x.mu.RUnlock()
	shown := make([]fleet.Service, len(services))
	for i, service := range services {
		shown[i] = x.present(service)
	}
	return shown
}

// SelectPage gives part of what Select would, in the given order, and counts all of it.
func (x *Index) SelectPage(scope fleet.Scope, filter *fleet.Filter, order Order, offset, limit int) (page []*fleet.Service, total int) {
	if !order.isByName() {
		services := x.Select(scope, filter)
		order.Sort(services)
		if order.column == relevance {
			sortByRelevance(services, filter.Search)
		}
		start := min(offset, len(services))
		return services[start:min(start+limit, len(services))], len(services)
	}
	x.mu.RLock()
	defer x.mu.RUnlock()
	m := x.compile(scope, filter)
	if m.takesAll() {
		start := min(offset, len(x.live))
		for _, e := range x.live[start:min(start+limit, len(x.live))] {
			page = append(page, e.service)
		}
		return page, len(x.live)
	}
	for _, e := range x.live {
		if !m.matches(e) {
			continue
		}
		total++
		if total > offset && len(page) < limit {
			page = append(page, e.service)
		}
	}
	return page, total
}

// MatchingIDs gives the ids of the services that match, gone ones too.
func (x *Index) MatchingIDs(scope fleet.Scope, filter *fleet.Filter) []int64 {
	x.mu.RLock()
	defer x.mu.RUnlock()
	m := x.compile(scope, filter)
	ids := []int64{}
	for id, e := range x.byID {
		if m.matches(e) {
			ids = append(ids, id)
		}
	}
	return ids
}

// ByID finds a service, which may be gone.
func (x *Index) ByID(scope fleet.Scope, id int64) (fleet.Service, bool) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	e := x.byID[id]
	if e == nil || !scope.Covers(e.service) {
		return fleet.Service{}, false
	}
	return x.present(e.service), true
}

// Get finds a service, which may be gone. One out of scope reads as one that does not exist.
func (x *Index) Get(scope fleet.Scope, key fleet.ServiceKey) (fleet.Service, error) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	e := x.byKey[key]
	if e == nil || !scope.Covers(e.service) {
		return fleet.Service{}, noSuchService(key.String())
	}
	return x.present(e.service), nil
}

func noSuchService(ref string) error {
	return fleet.Errorf(fleet.NotFound, "There is no service %q. 'argosy service list --search TEXT' finds one.", ref)
}

// Resolve finds the one service that NAME, APP-NAMESPACE/NAME or INSTANCE/APP-NAMESPACE/NAME means.
// With orGone, one that is gone will do when no live one matches.
func (x *Index) Resolve(scope fleet.Scope, ref string, orGone bool) (fleet.Service, error) {
	wanted, err := fleet.ParseServiceRef(ref)
	if err != nil {
		return fleet.Service{}, err
	}
	if service, err := x.Get(scope, wanted); err == nil && !service.Gone {
		return service, nil
	}
	x.mu.RLock()
	defer x.mu.RUnlock()
	fits := func(part, value string) bool { return part == "" || strings.EqualFold(part, value) }
	var live, gone []*fleet.Service
	for key, e := range x.byKey {
		switch {
		case !fits(wanted.Name, key.Name) || !fits(wanted.AppNamespace, key.AppNamespace) || !fits(wanted.Instance, key.Instance) ||
			!scope.Covers(e.service):
		case e.service.Gone:
			gone = append(gone, e.service)
		default:
			live = append(live, e.service)
		}
	}
	if len(live) == 0 && orGone {
		live = gone
	}
	switch {
	case len(live) == 1:
		return x.present(live[0]), nil
	case len(live) == 0 && len(gone) > 0:
		return fleet.Service{}, fleet.Errorf(fleet.NotFound, "The service %q is gone. 'argosy run list %[1]s' still shows its runs.", ref)
	case len(live) == 0:
		return fleet.Service{}, noSuchService(ref)
	}
	names := make([]string, len(live))
	for i, service := range live {
		names[i] = service.String()
	}
	slices.Sort(names)
	return fleet.Service{}, fleet.Errorf(fleet.Conflict, "%q is ambiguous. Name one of:\n  %s", ref, strings.Join(names, "\n  "))
}
