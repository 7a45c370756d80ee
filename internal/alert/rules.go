package alert

import (
	"context"
	"slices"
	"strings"

	"argosy.example/argosy/internal/alert/condition"
	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
)

// UpdateRule changes what is given of a rule. Its alerts go on, unless its condition changes.
func (a *Alerter) UpdateRule(ctx context.Context, name string, change api.RuleChange) (fleet.Rule, error) {
	rule, err := a.store.UpdateRule(ctx, name, func(rule *fleet.Rule) (err error) {
		if rule.FromFile {
			return store.OnlyInFile("The alert rule " + name)
		}
		if change.When != nil && fleet.Fold(*change.When) != rule.When {
			rule.When, rule.CreatedAt = *change.When, a.now().UTC()
		}
		if change.ForSeconds != nil {
			rule.ForSeconds = *change.ForSeconds
		}
		if change.Filter != nil {
			rule.Filter = *change.Filter
		}
		if rule.Receivers, err = changeReceivers(rule.Receivers, change); err != nil {
			return err
		}
		return condition.NormalizeRule(rule)
	})
	return rule.Redacted(), err
}

func changeReceivers(had []fleet.Receiver, change api.RuleChange) (receivers []fleet.Receiver, _ error) {
	for _, position := range change.RemoveReceivers {
		if position < 1 || position > len(had) {
			return nil, fleet.Errorf(fleet.Invalid, "The rule has no receiver %d. 'argosy alert list' shows them, counted from 1.", position)
		}
	}
	for i, receiver := range had {
		if !slices.Contains(change.RemoveReceivers, i+1) {
			receivers = append(receivers, receiver)
		}
	}
	for _, added := range change.AddReceivers {
		added.URL = strings.TrimSpace(added.URL)
		at := slices.IndexFunc(receivers, func(r fleet.Receiver) bool { return r.Kind == added.Kind && r.URL == added.URL })
		if at < 0 {
			receivers = append(receivers, added)
		} else if added.Secret != "" {
			receivers[at].Secret = added.Secret
		}
	}
	return receivers, nil
}

// AddRecommended adds the sensible set, each rule named for its condition. Those of it that exist keep
// their duration and scope, and gain the receivers. It gives the rules that it added or changed.
func (a *Alerter) AddRecommended(ctx context.Context, filter fleet.Filter, receivers []fleet.Receiver) (saved []fleet.Rule, err error) {
	existing, err := a.store.Rules(ctx)
	if err != nil {
		return nil, err
	}
	var missing, lacking []fleet.Rule
	change := api.RuleChange{AddReceivers: receivers}
	for _, c := range condition.All {
		rule := fleet.Rule{Name: c.Name, When: c.Name, ForSeconds: c.ForSeconds, Filter: filter, Receivers: receivers}
		i := slices.IndexFunc(existing, sameName(rule))
		switch {
		case !c.Recommended:
		case i < 0:
			missing = append(missing, rule)
		case existing[i].When != c.Name:
			return nil, fleet.Errorf(fleet.Conflict,
				"The rule %s watches for %s, and the set needs its name. Remove it first. Nothing was changed.", c.Name, existing[i].When)
		case !existing[i].FromFile:
			if with, _ := changeReceivers(existing[i].Receivers, change); !slices.Equal(with, existing[i].Receivers) {
				lacking = append(lacking, rule)
			}
		}
	}
	for _, rule := range missing {
		if rule, err = a.AddRule(ctx, rule); err != nil {
			return saved, err
		}
		saved = append(saved, rule)
	}
	for _, rule := range lacking {
		if rule, err = a.UpdateRule(ctx, rule.Name, change); err != nil {
			return saved, err
		}
		saved = append(saved, rule)
	}
	return saved, nil
}
