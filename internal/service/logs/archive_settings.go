package logs

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
)

// A retentionRules says whose logs are collected. An environment's rule is kept by its raw destinations, so
// it outlasts a new mapping.
type retentionRules struct {
	services     []*fleet.Service // all of them, unless there is no rule
	own          map[int64]bool
	environments map[string]bool
}

func destinationRule(s *fleet.Service) store.LogRule {
	return store.LogRule{Instance: s.Instance, Destination: s.Destination, Enabled: true}
}

func (k *Archiver) loadRules(ctx context.Context) (*retentionRules, error) {
	p := &retentionRules{own: map[int64]bool{}, environments: map[string]bool{}}
	rules, err := k.store.LogRules(ctx)
	if len(rules) == 0 || err != nil {
		return p, err
	}
	destinations := map[store.LogRule]bool{}
	for _, rule := range rules {
		if rule.ServiceID != 0 {
			p.own[rule.ServiceID] = rule.Enabled
		} else {
			destinations[rule] = true
		}
	}
	p.services = k.index.Select(fleet.Everything, &fleet.Filter{})
	for _, service := range p.services {
		if destinations[destinationRule(service)] {
			p.environments[service.EnvironmentID] = true
		}
	}
	return p, nil
}

func (p *retentionRules) enabled(s *fleet.Service) bool {
	if on, has := p.own[s.ID]; has {
		return on && !s.Gone
	}
	return p.environments[s.EnvironmentID] && !s.Gone
}

// SetService takes fleet.RetainOn, RetainOff or RetainInherit. Lines that are kept stay until they expire.
func (k *Archiver) SetService(ctx context.Context, serviceID int64, setting string) error {
	return k.store.SetLogRules(ctx, []store.LogRule{{ServiceID: serviceID, Enabled: setting == fleet.RetainOn}}, setting == fleet.RetainInherit)
}

// SetEnvironment turns collection on or off for the services, present and future, that inherit it.
func (k *Archiver) SetEnvironment(ctx context.Context, scope fleet.Scope, id string, on bool) error {
	rules := map[store.LogRule]bool{}
	for _, service := range k.index.Select(fleet.Everything, &fleet.Filter{EnvironmentID: []string{id}}) {
		if !scope.Covers(service) {
			return fleet.Errorf(fleet.Forbidden, "You may operate only a part of this environment. Set it for each of your services, or ask an admin of Argosy.")
		}
		rules[destinationRule(service)] = true
	}
	return k.store.SetLogRules(ctx, slices.Collect(maps.Keys(rules)), !on)
}

// Describe tells of one service's retained logs.
func (k *Archiver) Describe(ctx context.Context, service *fleet.Service) (r fleet.RetainedLogs, err error) {
	p, err := k.loadRules(ctx)
	if err != nil {
		return r, err
	}
	holdings, err := k.logs.Holdings(ctx, service.ID)
	if err == nil {
		r, err = k.describe(ctx, p, service, holdings[service.ID])
	}
	if err == nil {
		r.Sources, err = k.logs.Sources(ctx, service.ID)
	}
	return r, err
}

func (k *Archiver) describe(ctx context.Context, p *retentionRules, s *fleet.Service, holding fleet.LogHolding) (fleet.RetainedLogs, error) {
	r := fleet.RetainedLogs{ServiceKey: s.ServiceKey, Cluster: s.Cluster, Environment: s.Environment, Enabled: p.enabled(s), Setting: fleet.RetainInherit, LogHolding: holding}
	if on, has := p.own[s.ID]; on {
		r.Setting = fleet.RetainOn
	} else if has {
		r.Setting = fleet.RetainOff
	}
	state, err := k.logs.State(ctx, s.ID)
	if r.Enabled {
		r.LogCollection = state.LogCollection
	}
	if dropped := time.Unix(0, state.DroppedBefore); dropped.After(k.horizon()) {
		r.DroppedBefore = dropped.UTC()
	}
	return r, err
}

// Overview tells of all the retained logs within a scope.
func (k *Archiver) Overview(ctx context.Context, scope fleet.Scope) (fleet.LogRetention, error) {
	o := fleet.LogRetention{RetentionSeconds: int64(k.options.Retention.Seconds()), MaxBytes: k.options.MaxBytes, StreamLimit: k.options.Streams, Exporting: k.exporter != nil}
	p, err := k.loadRules(ctx)
	if err != nil {
		return o, err
	}
	holdings, err := k.logs.Holdings(ctx, 0)
	if err != nil {
		return o, err
	}
	environments := map[string]bool{}
	for _, s := range p.services {
		if _, has := p.own[s.ID]; has || p.enabled(s) {
			holdings[s.ID] = cmp.Or(holdings[s.ID]) // listed even while it has no lines
		}
		if p.environments[s.EnvironmentID] && scope.Covers(s) {
			environments[s.EnvironmentID] = true
		}
	}
	for id, holding := range holdings {
		if service, ok := k.index.ByID(scope, id); ok {
			item, err := k.describe(ctx, p, &service, holding)
			if err != nil {
				return o, err
			}
			o.Items = append(o.Items, item)
		}
	}
	slices.SortFunc(o.Items, func(a, b fleet.RetainedLogs) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Instance, b.Instance), cmp.Compare(a.AppNamespace, b.AppNamespace))
	})
	o.Total, o.Environments = len(o.Items), slices.Sorted(maps.Keys(environments))
	export, err := k.logs.State(ctx, exportState)
	if o.Exporting && scope.All() {
		o.ExportProblem = export.Problem
	}
	return o, err
}
