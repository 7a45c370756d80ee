package alert

import (
	"context"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
	"argosy.example/argosy/internal/store"
)

// survey is one look at the fleet, shared by all rules.
type survey struct {
	facts
	index     *index.Index
	instances []fleet.Instance
	clusters  []fleet.Cluster
	stale     map[string]bool
}

func (a *Alerter) survey(ctx context.Context, rules map[string]*tracker, known facts) (*survey, error) {
	s := &survey{facts: known, index: a.index, instances: a.index.Instances(fleet.Everything), stale: map[string]bool{}}
	for _, instance := range s.instances {
		s.stale[instance.Name] = instance.Stale || instance.State != fleet.Connected
	}
	if watches(rules, "agent-down") || watches(rules, "reconcile-failed") {
		s.clusters = a.index.Clusters(fleet.Everything)
	}
	var err error
	if watches(rules, "services-vanished") {
		s.vanished, err = a.vanished(ctx, s.now)
	}
	return s, err
}

func watches(rules map[string]*tracker, condition string) bool {
	for _, t := range rules {
		if t.rule.When == condition {
			return true
		}
	}
	return false
}

func (a *Alerter) vanished(ctx context.Context, now time.Time) (map[string]int, error) {
	counts, counted := map[string]int{}, map[int64]bool{}
	err := a.store.EachEvent(ctx, store.EventQuery{All: true, Kinds: []string{fleet.EventService}, Since: now.Add(-vanishWindow)}, func(event *fleet.Event) {
		if service, found := a.index.ByID(fleet.Everything, event.ServiceID); found && service.Gone && !counted[service.ID] {
			counted[service.ID] = true
			counts[service.Instance]++
		}
	})
	return counts, err
}

func within(names []string, name string) bool {
	return len(names) == 0 || fleet.ContainsFold(names, name)
}

// findings gives the subjects for which a rule's condition holds, and the tracked ones for which it is undecided.
func (s *survey) findings(t *tracker) map[string]finding {
	rule, condition, found := &t.rule, conditionNamed(t.rule.When), map[string]finding{}
	about := func(kind, name string, result state, summary string) {
		found[kind+" "+name] = finding{state: result, summary: summary, labels: func() map[string]string { return rule.Labels(kind, name) }}
	}
	switch {
	case rule.When == heartbeat:
		found["argosy"] = finding{state: holds, summary: "Argosy is running, and its alerts get through.", labels: func() map[string]string { return rule.Labels() }}
	case condition == nil: // from a newer version
	case condition.ofInstance != nil:
		for i := range s.instances {
			if instance := &s.instances[i]; within(rule.Filter.Instance, instance.Name) && within(rule.Filter.Cluster, instance.Cluster) {
				result, summary := condition.ofInstance(instance, &s.facts)
				about("instance", instance.Name, result, summary)
			}
		}
	case condition.ofCluster != nil:
		for i := range s.clusters {
			if cluster := &s.clusters[i]; !cluster.Unmapped && within(rule.Filter.Cluster, cluster.Name) {
				result, summary := condition.ofCluster(cluster, &s.facts)
				about("cluster", cluster.Name, result, summary)
			}
		}
	case condition.ofService != nil:
		s.findServices(t, condition, found)
	}
	return found
}

func (s *survey) findServices(t *tracker, condition *Condition, found map[string]finding) {
	isTracked := map[int64]bool{}
	for _, subject := range t.subjects {
		isTracked[subject.ServiceID] = true
	}
	for _, service := range s.index.Select(fleet.Everything, &t.rule.Filter) {
		result, summary := condition.ofService(service, &s.facts)
		if result != holds && !isTracked[service.ID] {
			continue
		}
		if s.stale[service.Instance] || (service.Health == fleet.Suspended && condition.Name != "auto-sync-paused") {
			result = undecided
		}
		found[service.String()] = finding{state: result, summary: summary, serviceID: service.ID, labels: func() map[string]string { return t.rule.ServiceLabels(service) }}
	}
}
