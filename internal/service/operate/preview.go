package operate

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/argocd"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/cache"
)

// What a sync does to a resource, in the order in which they are listed.
const (
	changePrune   = "prune"
	changeApply   = "apply"
	changeUnknown = "unknown"
	changeHook    = "hook"
	changeNone    = "none"
)

var changeOrder = []string{changePrune, changeApply, changeUnknown, changeHook, changeNone}

// Preview lists a service's resources by what a sync would do to them, changes first. With no
// revisions it is a sync to the target.
func (o *Operator) Preview(ctx context.Context, service *fleet.Service, revisions []string) ([]api.PlannedChange, error) {
	t, err := o.connect(service)
	if err != nil {
		return nil, err
	}
	live, err := o.getCached(ctx, t)
	if err != nil {
		return nil, err
	}
	changes := changesToTarget(live)
	if strings.TrimSpace(strings.Join(revisions, "")) != "" {
		key := fmt.Sprintf("preview %s %q %s", t.ServiceKey, revisions, t.Sync+t.TargetVersion)
		changes, err = cache.Share(ctx, &o.answers, key, 2*time.Second, func(ctx context.Context) ([]api.PlannedChange, error) {
			return t.changesTo(ctx, live, revisions)
		})
	} else if latest(&live.Summary) == "" {
		return nil, fleet.Errorf(fleet.Conflict, "Argo CD cannot compare %s with Git, so what a sync would change is not known. %s", t.Name, firstError(&live.Summary))
	}
	byChange := func(a, b api.PlannedChange) int {
		return slices.Index(changeOrder, a.Change) - slices.Index(changeOrder, b.Change)
	}
	return slices.SortedStableFunc(slices.Values(changes), byChange), err
}

func firstError(s *fleet.Summary) string {
	if at := slices.IndexFunc(s.Conditions, fleet.Condition.IsError); at >= 0 {
		return s.Conditions[at].Message
	}
	return ""
}

func changesToTarget(live argocd.Live) (changes []api.PlannedChange) {
	for _, resource := range live.Resources {
		change := changeNone
		switch {
		case resource.Hook:
			change = changeHook
		case resource.RequiresPruning:
			change = changePrune
		case resource.Status != fleet.Synced:
			change = changeApply
		}
		changes = append(changes, api.PlannedChange{ResourceRef: resource.ResourceRef, Change: change})
	}
	return changes
}

// changesTo has Argo CD render other revisions, and compares them with the cluster.
func (t target) changesTo(ctx context.Context, live argocd.Live, revisions []string) (changes []api.PlannedChange, err error) {
	one, several, err := revisionsFor(&api.SyncRequest{Revisions: revisions}, t.Service)
	if err != nil {
		return nil, err
	}
	rendered, err := t.argo.Render(ctx, t.ServiceKey, one, several)
	if err != nil {
		return nil, t.refusal(err, fleet.FeatureRead)
	}
	states, err := t.argo.States(ctx, t.ServiceKey, fleet.ResourceRef{})
	if err != nil {
		return nil, t.refusal(err, fleet.FeatureRead)
	}
	for _, text := range rendered {
		wanted := parseManifest(text)
		change := api.PlannedChange{ResourceRef: wanted.ref(t.Destination.Namespace, states), Change: changeApply}
		at := slices.IndexFunc(states, func(s argocd.States) bool { return s.ResourceRef == change.ResourceRef })
		switch {
		case wanted.annotation("argocd.argoproj.io/hook") != "" || wanted.annotation("helm.sh/hook") != "":
			change.Change = changeHook
		case at >= 0:
			change.Change = changeOf(wanted, &states[at], live)
		}
		changes = append(changes, change)
	}
	for _, state := range states {
		kept := slices.ContainsFunc(changes, func(c api.PlannedChange) bool { return c.ResourceRef == state.ResourceRef })
		if !kept && !state.Hook && parseManifest(state.Live) != nil {
			changes = append(changes, api.PlannedChange{ResourceRef: state.ResourceRef, Change: changePrune})
		}
	}
	return changes, nil
}

// changeOf says "none" only on evidence that this very manifest is what the cluster has.
func changeOf(wanted manifest, state *argocd.States, live argocd.Live) string {
	inCluster := parseManifest(state.Live)
	inSync := slices.ContainsFunc(live.Resources, func(r argocd.ManagedResource) bool {
		return r.ResourceRef == state.ResourceRef && r.Status == fleet.Synced
	})
	lastApplied := parseManifest(inCluster.annotation("kubectl.kubernetes.io/last-applied-configuration"))
	switch {
	case inCluster == nil:
		return changeApply
	case state.Kind == "Secret" && state.Group == "":
		return changeUnknown
	case inSync && wanted.equal(parseManifest(state.Target)):
		return changeNone
	case wanted.equal(lastApplied) && isWithin(map[string]any(wanted), map[string]any(inCluster)):
		return changeNone
	}
	return changeApply
}

// manifest is a resource's JSON, or nil where there is none.
type manifest map[string]any

func parseManifest(text string) (m manifest) {
	_ = json.Unmarshal([]byte(text), &m) // "" and "null" are none
	return m
}

func (m manifest) metadata() map[string]any {
	metadata, _ := m["metadata"].(map[string]any)
	return metadata
}

func (m manifest) annotation(name string) string {
	annotations, _ := m.metadata()["annotations"].(map[string]any)
	value, _ := annotations[name].(string)
	return value
}

// ref gives a manifest with no namespace the destination's, unless its kind is known to have none.
func (m manifest) ref(namespace string, known []argocd.States) (ref fleet.ResourceRef) {
	version, _ := m["apiVersion"].(string)
	if group, _, grouped := strings.Cut(version, "/"); grouped {
		ref.Group = group
	}
	ref.Kind, _ = m["kind"].(string)
	ref.Name, _ = m.metadata()["name"].(string)
	ref.Namespace, _ = m.metadata()["namespace"].(string)
	ref.Namespace = cmp.Or(ref.Namespace, namespace)
	if slices.ContainsFunc(known, func(s argocd.States) bool { return s.Group == ref.Group && s.Kind == ref.Kind && s.Namespace == "" }) {
		ref.Namespace = ""
	}
	return ref
}

// equal leaves out what Argo CD adds to a manifest after rendering it.
func (m manifest) equal(other manifest) bool {
	bare := func(m manifest) manifest {
		metadata := maps.Clone(m.metadata())
		annotations, _ := metadata["annotations"].(map[string]any)
		annotations = maps.Clone(annotations)
		delete(annotations, "argocd.argoproj.io/tracking-id")
		delete(metadata, "namespace")
		delete(metadata, "annotations")
		bare := maps.Clone(m)
		bare["metadata"], bare["annotations"] = metadata, fmt.Sprint(annotations)
		return bare
	}
	return other != nil && reflect.DeepEqual(bare(m), bare(other))
}

// isWithin reports whether the cluster has every value of a manifest. It adds defaults of its own.
func isWithin(wanted, actual any) bool {
	switch wanted := wanted.(type) {
	case nil:
		return true
	case map[string]any:
		actual, _ := actual.(map[string]any)
		for name, value := range wanted {
			if !isWithin(value, actual[name]) {
				return false
			}
		}
		return true
	case []any:
		actual, _ := actual.([]any)
		return slices.EqualFunc(wanted, actual, isWithin)
	}
	return wanted == actual
}
