package alert

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
)

// ApplyFile makes the config file's rules, which have been normalized, and removes those that it no
// longer has. A rule that did not change is not touched.
func (a *Alerter) ApplyFile(ctx context.Context, declared []Rule) error {
	stored, err := store.Rules[Rule](ctx, a.store)
	if err != nil {
		return err
	}
	for _, rule := range declared {
		rule.FromFile, rule.CreatedAt = true, time.Now().UTC()
		if i := slices.IndexFunc(stored, rule.sameName); i >= 0 {
			if rule.CreatedAt = stored[i].CreatedAt; rule.equal(stored[i]) {
				continue
			}
		}
		if err := a.store.PutRule(ctx, rule.Name, rule); err != nil {
			return err
		}
	}
	for _, rule := range stored {
		if !rule.FromFile || slices.ContainsFunc(declared, rule.sameName) {
			continue
		}
		// Another replica, with the same file, may be first.
		if err := a.store.WithdrawRule(ctx, rule.Name); err != nil && fleet.CodeOf(err) != fleet.NotFound {
			return err
		}
	}
	return nil
}

// ReleaseFile is for a start with no config file: an earlier file's rules stay, and can be removed.
func (a *Alerter) ReleaseFile(ctx context.Context) error {
	stored, err := store.Rules[Rule](ctx, a.store)
	for _, rule := range stored {
		if err == nil && rule.FromFile {
			rule.FromFile = false
			err = a.store.PutRule(ctx, rule.Name, rule)
		}
	}
	return err
}

func (r Rule) sameName(other Rule) bool { return r.Name == other.Name }

func (r Rule) equal(other Rule) bool {
	this, _ := json.Marshal(r) // a rule always encodes
	that, _ := json.Marshal(other)
	return string(this) == string(that)
}
