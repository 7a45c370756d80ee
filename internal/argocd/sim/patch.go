package sim

import (
	"encoding/json"
	"fmt"
	"net/http"

	jsonpatch "github.com/evanphx/json-patch/v5"
)

// ApplicationSet owns the applications that OwnedBy marks, and undoes changes to their sync policy.
type ApplicationSet struct {
	Name string
	// IgnoreSyncPolicy is ignoreApplicationDifferences on /spec/syncPolicy: changes then hold.
	IgnoreSyncPolicy bool
	// RollingSync is the strategy that the set reports.
	RollingSync bool
}

// SetApplicationSet changes how a set behaves. A set needs no call to exist.
func (s *Server) SetApplicationSet(set ApplicationSet) {
	defer s.lock()()
	s.sets[set.Name] = &set
}

// OwnedBy is the application as an ApplicationSet would make it.
func (app Application) OwnedBy(set string) Application {
	app.Metadata.OwnerReferences = []OwnerReference{{
		APIVersion: "argoproj.io/v1alpha1", Kind: "ApplicationSet", Name: set, UID: digest(set)[:32], Controller: true,
	}}
	return app
}

func (s *Server) owningSet(e *entry) *ApplicationSet {
	if e.app == nil || len(e.app.Metadata.OwnerReferences) == 0 {
		return nil
	}
	name := e.app.Metadata.OwnerReferences[0].Name
	if s.sets[name] == nil {
		s.sets[name] = &ApplicationSet{Name: name}
	}
	return s.sets[name]
}

func (s *Server) getApplicationSet(r *http.Request, who caller) (any, error) {
	name := r.PathValue("name")
	for _, e := range s.entries {
		set := s.owningSet(e)
		if set == nil || set.Name != name {
			continue
		}
		spec := object{"template": object{"spec": object{"project": e.project, "syncPolicy": e.declared}}}
		if set.IgnoreSyncPolicy {
			spec["ignoreApplicationDifferences"] = []any{object{"jsonPointers": []string{"/spec/syncPolicy"}}}
		}
		if set.RollingSync {
			spec["strategy"] = object{"type": "RollingSync"}
		}
		return object{
			"metadata": object{"name": name, "namespace": e.namespace}, "spec": spec,
		}, s.enforce(who, "applicationsets", "get", e.project+"/"+name)
	}
	return nil, refuse(codeNotFound, "error getting ApplicationSet: applicationset.argoproj.io %q not found", name)
}

func (s *Server) patchApplication(r *http.Request, who caller) (any, error) {
	var request struct {
		scope
		Patch, PatchType string
	}
	if err := decodeBody(r, &request); err != nil {
		return nil, err
	}
	e, err := s.lookup(r, who, request.scope, "get")
	if err != nil {
		return nil, err
	}
	if err := s.enforce(who, "applications", "update", e.rbacName()); err != nil {
		return nil, err
	}
	patched, err := applyPatch(encode(e.app), request.PatchType, []byte(request.Patch))
	if err != nil {
		return nil, err
	}
	var app Application
	if err := json.Unmarshal(patched, &app); err != nil {
		return nil, fmt.Errorf("error unmarshaling patched app: %w", err)
	}
	e.app.Spec, e.app.Metadata.Labels, e.app.Metadata.Annotations = app.Spec, app.Metadata.Labels, app.Metadata.Annotations
	s.publish(e)
	s.after(e, 1, func() { s.reconcile(e) })
	s.after(e, 3, func() { s.reassert(e) })
	return e.app, nil
}

func applyPatch(document []byte, kind string, patch []byte) ([]byte, error) {
	switch kind {
	case "merge":
		return jsonpatch.MergePatch(document, patch)
	case "json", "":
		operations, err := jsonpatch.DecodePatch(patch)
		if err != nil {
			return nil, fmt.Errorf("error decoding json patch: %w", err)
		}
		return operations.Apply(document)
	}
	return nil, refuse(codeInvalidArgument, "Patch type '%s' is not supported", kind)
}

// reassert lets an application's ApplicationSet or parent notice that it was changed.
func (s *Server) reassert(e *entry) {
	if set := s.owningSet(e); set != nil && !set.IgnoreSyncPolicy {
		e.app.Spec.SyncPolicy = clone(e.declared)
		s.reconcile(e)
	}
	key := resourceKey{"argoproj.io", "v1alpha1", "Application", e.namespace, e.name}
	for _, parent := range s.sorted() {
		if parent.live[key] != nil {
			s.reconcile(parent)
		}
	}
}
