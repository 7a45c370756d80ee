package alert

import (
	"context"
	"slices"
	"sync"
	"time"

	"argosy.example/argosy/internal/alert/condition"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
	"argosy.example/argosy/internal/store"
)

// A snapshot is the fleet at one evaluation, with what the rules' conditions read. All rules share it.
type snapshot struct {
	now       time.Time
	uptime    time.Duration
	index     *index.Index
	instances []fleet.Instance
	clusters  func() []fleet.Cluster
	stale     map[string]bool
	restarted []int64
	vanished  map[string]int
}

func (s *snapshot) Now() time.Time               { return s.now }
func (s *snapshot) Uptime() time.Duration        { return s.uptime }
func (s *snapshot) Restarted(id int64) bool      { return slices.Contains(s.restarted, id) }
func (s *snapshot) Vanished(instance string) int { return s.vanished[instance] }

func (e *evaluator) takeSnapshot(ctx context.Context, now time.Time) (*snapshot, error) {
	s := &snapshot{
		now: now, uptime: now.Sub(e.started), index: e.index, restarted: e.restarted, stale: map[string]bool{},
		instances: e.index.Instances(fleet.Everything),
		clusters:  sync.OnceValue(func() []fleet.Cluster { return e.index.Clusters(fleet.Everything) }),
	}
	for _, instance := range s.instances {
		s.stale[instance.Name] = instance.Stale || instance.State != fleet.Connected
	}
	var err error
	if e.reads(condition.Vanished) {
		s.vanished, err = e.countVanished(ctx, now)
	}
	return s, err
}

// reads reports whether any rule's condition needs an input.
func (e *evaluator) reads(input condition.Input) bool {
	for _, t := range e.rules {
		if t.condition.Reads&input != 0 {
			return true
		}
	}
	return false
}

func (e *evaluator) countVanished(ctx context.Context, now time.Time) (map[string]int, error) {
	counts, counted := map[string]int{}, map[int64]bool{}
	query := store.EventQuery{All: true, Kinds: []string{fleet.EventService}, Since: now.Add(-condition.VanishWindow)}
	err := e.store.EachEvent(ctx, query, func(event *fleet.Event) {
		if service, found := e.index.ByID(fleet.Everything, event.ServiceID); found && service.Gone && !counted[service.ID] {
			counted[service.ID] = true
			counts[service.Instance]++
		}
	})
	return counts, err
}

func within(names []string, name string) bool {
	return len(names) == 0 || fleet.ContainsFold(names, name)
}

func coversInstance(rule *fleet.Rule, instance *fleet.Instance) bool {
	return within(rule.Filter.Instance, instance.Name) && within(rule.Filter.Cluster, instance.Cluster)
}

// findings gives the subjects for which a rule's condition holds, and the tracked ones for which it is undecided.
func (s *snapshot) findings(t *tracker) map[string]finding {
	rule, c, found := &t.rule, t.condition, map[string]finding{}
	add := func(kind, name string, state condition.State, summary string) {
		found[kind+" "+name] = finding{state: state, summary: summary, labels: func() map[string]string { return rule.Labels(kind, name) }}
	}
	switch {
	case c.Heartbeat != "":
		found["argosy"] = finding{state: condition.Holds, summary: c.Heartbeat, labels: func() map[string]string { return rule.Labels() }}
	case c.OfInstance != nil:
		for _, instance := range s.instances {
			if coversInstance(rule, &instance) {
				state, summary := c.OfInstance(&instance, s)
				add("instance", instance.Name, state, summary)
			}
		}
	case c.OfCluster != nil:
		for _, cluster := range s.clusters() {
			if !cluster.Unmapped && within(rule.Filter.Cluster, cluster.Name) {
				state, summary := c.OfCluster(&cluster, s)
				add("cluster", cluster.Name, state, summary)
			}
		}
	case c.OfService != nil:
		s.findServices(t, found)
	}
	return found
}

func (s *snapshot) findServices(t *tracker, found map[string]finding) {
	isTracked := map[int64]bool{}
	for _, subject := range t.subjects {
		isTracked[subject.ServiceID] = true
	}
	for _, service := range s.index.Select(fleet.Everything, &t.rule.Filter) {
		state, summary := t.condition.OfService(service, s)
		if state != condition.Holds && !isTracked[service.ID] {
			continue
		}
		if s.stale[service.Instance] || (service.Health == fleet.Suspended && !t.condition.WhileSuspended) {
			state = condition.Undecided
		}
		labels := func() map[string]string { return t.rule.ServiceLabels(service) }
		found[service.String()] = finding{state: state, summary: summary, serviceID: service.ID, labels: labels}
	}
}
