package registry

import (
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"slices"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
)

// Declared is an instance that the server's own configuration names.
type Declared struct {
	Settings    fleet.InstanceSettings
	Credentials fleet.Credentials
}

// Check normalizes the instance and refuses one that could never connect.
func (r *Registry) Check(instance *Declared) error {
	if err := instance.Settings.Normalize(); err != nil {
		return err
	}
	_, err := r.newClient(instance.Settings, instance.Credentials)
	return err
}

// ApplyFile makes the file's instances, which have been checked, and removes those that it no
// longer has. None is tested: one that is down must not stop the start.
func (r *Registry) ApplyFile(ctx context.Context, instances []Declared) error {
	for _, instance := range instances {
		instance.Settings.FromFile = true
		if err := r.put(ctx, instance); err != nil {
			return err
		}
	}
	for _, row := range r.index.InstanceRows() {
		name := row.Settings.Name
		if !row.Settings.FromFile || slices.ContainsFunc(instances, func(d Declared) bool { return d.Settings.Name == name }) {
			continue
		}
		slog.Info("Removing an instance that the config file no longer has; its runs are kept", "instance", name)
		if err := r.store.RemoveInstance(ctx, name); err != nil && fleet.CodeOf(err) != fleet.NotFound {
			return err
		}
	}
	return nil
}

// ReleaseFile is for a start with no config file: an earlier file's instances stay, and can be edited.
func (r *Registry) ReleaseFile(ctx context.Context) error {
	for _, row := range r.index.InstanceRows() {
		if row.Settings.FromFile {
			row.Settings.FromFile = false
			if err := r.put(ctx, Declared{row.Settings, row.Credentials}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Registry) put(ctx context.Context, instance Declared) error {
	stored, err := r.index.InstanceRow(instance.Settings.Name)
	switch {
	case err != nil:
		err = r.store.AddInstance(ctx, instance.Settings, instance.Credentials, fleet.ServerIdentity{})
	case isUnchanged(stored, instance):
	default:
		err = r.store.UpdateInstance(ctx, stored.Revision, instance.Settings, instance.Credentials)
	}
	if fleet.CodeOf(err) == fleet.Conflict {
		return nil // another replica, with the same file, was first
	}
	return err
}

func isUnchanged(stored store.InstanceRow, instance Declared) bool {
	// Normalizing makes an empty list and a missing one alike.
	return stored.Settings.Normalize() == nil && reflect.DeepEqual(stored.Settings, instance.Settings) &&
		sameCredentials(stored.Credentials, instance.Credentials)
}

// Adopt connects the server that the argocd program's variables name. A new one is tested, so that
// a mistake stops the start; a known one only takes the token.
func (r *Registry) Adopt(ctx context.Context, url, token string, insecure bool) error {
	url, err := fleet.NormalizeURL(url)
	if err != nil {
		return err
	}
	change := api.InstanceChange{URL: &url, Token: &token, Insecure: &insecure}
	for _, row := range r.index.InstanceRows() {
		if row.Settings.URL != url {
			continue
		}
		after, err := applyChange(&change, row)
		if err != nil || row.Settings.FromFile {
			return err
		}
		return r.put(ctx, Declared{after.Settings, after.Credentials})
	}
	name := "argocd"
	for n := 2; ; n++ {
		if _, err := r.index.InstanceRow(name); err != nil {
			_, err = r.Add(ctx, api.NewInstance{Name: name, InstanceChange: change})
			return err
		}
		name = fmt.Sprintf("argocd-%d", n)
	}
}
