package alert

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"argosy.example/argosy/internal/fleet"
)

// AddSilence saves a silence. A limited scope may silence only one of its own services at a time.
func (a *Alerter) AddSilence(ctx context.Context, scope fleet.Scope, silence fleet.Silence) (fleet.Silence, error) {
	if !silence.Until.After(time.Now()) {
		return silence, fleet.Errorf(fleet.Invalid, "A silence must end in the future.")
	}
	if silence.Rule != "" {
		if _, err := a.rule(ctx, silence.Rule); err != nil {
			return silence, err
		}
	}
	// An instance or a cluster is "instance NAME" or "cluster NAME", and no service has a space.
	silence.Subject = strings.TrimSpace(silence.Subject)
	switch {
	case silence.Subject != "" && !strings.Contains(silence.Subject, " "):
		service, err := a.index.Resolve(scope, silence.Subject, false)
		if err != nil {
			return silence, err
		}
		silence.Subject = service.String()
	case !scope.All():
		return silence, fleet.Errorf(fleet.Forbidden, "Your rights are limited, so name the service to silence.")
	case silence.Subject != "":
		subject, err := a.instanceOrCluster(silence.Subject)
		if err != nil {
			return silence, err
		}
		silence.Subject = subject
	}
	silence.ID = strings.ToLower(rand.Text()[:12])
	return silence, a.store.AddSilence(ctx, &silence)
}

// instanceOrCluster spells a subject as alerts do, and refuses one that would silence nothing.
func (a *Alerter) instanceOrCluster(typed string) (string, error) {
	var subjects []string
	for _, instance := range a.index.Instances(fleet.Everything) {
		subjects = append(subjects, "instance "+instance.Name)
	}
	for _, cluster := range a.index.Clusters(fleet.Everything) {
		subjects = append(subjects, "cluster "+cluster.Name)
	}
	typed = strings.Join(strings.Fields(typed), " ")
	if i := slices.IndexFunc(subjects, func(subject string) bool { return strings.EqualFold(subject, typed) }); i >= 0 {
		return subjects[i], nil
	}
	return "", fleet.Errorf(fleet.NotFound, "There is no %q to silence. Name a service, 'instance NAME' or 'cluster NAME'.", typed)
}

// Silences lists those within a scope that have not ended.
func (a *Alerter) Silences(ctx context.Context, scope fleet.Scope) ([]fleet.Silence, error) {
	silences, err := a.store.Silences(ctx, time.Now())
	return slices.DeleteFunc(silences, func(silence fleet.Silence) bool {
		if scope.All() {
			return false
		}
		_, hidden := a.index.Resolve(scope, silence.Subject, true)
		return hidden != nil
	}), err
}

// RemoveSilence ends a silence within a scope.
func (a *Alerter) RemoveSilence(ctx context.Context, scope fleet.Scope, id string) error {
	silences, err := a.Silences(ctx, scope)
	if err == nil && !slices.ContainsFunc(silences, func(s fleet.Silence) bool { return s.ID == id }) {
		err = fleet.Errorf(fleet.NotFound, "There is no silence %q. 'argosy silence list' shows them.", id)
	}
	if err != nil {
		return err
	}
	return a.store.RemoveSilence(ctx, id)
}
