package index

import (
	"context"
	"slices"
	"sync"

	"argosy.example/argosy/internal/fleet"
)

// Change is what has happened since a subscriber last looked.
type Change struct {
	// Services has each changed service once. It is not scoped.
	Services []ServiceChange
	// Everything means that any service may have changed; Services is then incomplete.
	Everything bool
	Instances  bool // an instance's settings or status
	Topology   bool // clusters, mappings or notes
}

// ServiceChange is a service before and after. Before is nil for a new one. Both are shared.
type ServiceChange struct{ Before, After *fleet.Service }

// maxPending bounds what a slow subscriber holds; past it, it is told that everything changed.
const maxPending = 500

// Subscription gathers changes until they are taken. It never holds the index up.
type Subscription struct {
	// Ready has a value whenever there is something to take.
	Ready chan struct{}

	mu        sync.Mutex
	pending   Change
	positions map[int64]int
}

type subscribers struct {
	subscribing sync.Mutex
	all         map[*Subscription]bool
}

// Subscribe follows the index until ctx ends.
func (s *subscribers) Subscribe(ctx context.Context) *Subscription {
	subscription := &Subscription{Ready: make(chan struct{}, 1), positions: map[int64]int{}}
	s.subscribing.Lock()
	defer s.subscribing.Unlock()
	if s.all == nil {
		s.all = map[*Subscription]bool{}
	}
	s.all[subscription] = true
	context.AfterFunc(ctx, func() {
		s.subscribing.Lock()
		defer s.subscribing.Unlock()
		delete(s.all, subscription)
	})
	return subscription
}

// Until calls done now and after each change, until it reports true, fails, or ctx ends.
func (s *subscribers) Until(ctx context.Context, done func() (bool, error)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	subscription := s.Subscribe(ctx)
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-subscription.Ready:
			subscription.Take()
		}
	}
}

func (s *subscribers) publish(change Change) {
	s.subscribing.Lock()
	defer s.subscribing.Unlock()
	for subscription := range s.all {
		subscription.add(change)
	}
}

func (s *Subscription) add(change Change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := &s.pending
	p.Instances, p.Topology = p.Instances || change.Instances, p.Topology || change.Topology
	p.Everything = p.Everything || change.Everything
	for _, service := range change.Services {
		if at, seen := s.positions[service.After.ID]; seen {
			p.Services[at].After = service.After
		} else if len(p.Services) < maxPending {
			s.positions[service.After.ID] = len(p.Services)
			p.Services = append(p.Services, service)
		} else {
			p.Everything = true
		}
	}
	select {
	case s.Ready <- struct{}{}:
	default:
	}
}

// Take gives what has gathered, and starts anew.
func (s *Subscription) Take() Change {
	s.mu.Lock()
	defer s.mu.Unlock()
	change := s.pending
	s.pending = Change{}
	clear(s.positions)
	return change
}

// Concerns reports whether the service may be among what changed.
func (c Change) Concerns(serviceID int64) bool {
	return c.Everything || slices.ContainsFunc(c.Services, func(s ServiceChange) bool { return s.After.ID == serviceID })
}
