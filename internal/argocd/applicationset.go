package argocd

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"argosy.example/argosy/internal/fleet"
)

// ApplicationSet is what bears on acting on a set's applications by hand.
type ApplicationSet struct {
	RollingSync bool
	// Project is the Argo CD project of its template, by which rights to it are granted.
	Project string
	// Parent is the application that manages it, as NAME or APP-NAMESPACE/NAME.
	Parent string

	ignored []ignoreRule
	whole   object
}

// ApplicationSet reads a set.
func (c *Client) ApplicationSet(ctx context.Context, namespace, name string) (ApplicationSet, error) {
	var raw jsontext.Value
	if err := c.get(ctx, "/api/v1/applicationsets/"+url.PathEscape(name), url.Values{"appsetNamespace": {namespace}}, &raw); err != nil {
		return ApplicationSet{}, err
	}
	var marks application
	var reply struct {
		Spec struct {
			Strategy struct {
				Type string `json:"type"`
			} `json:"strategy"`
			Template struct {
				Spec struct {
					Project string `json:"project"`
				} `json:"spec"`
			} `json:"template"`
			Ignored []ignoreRule `json:"ignoreApplicationDifferences"`
		} `json:"spec"`
	}
	whole := objectOf(raw)
	if json.Unmarshal(raw, &reply, lenient) != nil || json.Unmarshal(whole["metadata"], &marks.Metadata, lenient) != nil {
		return ApplicationSet{}, lostf("its reply is not an ApplicationSet.")
	}
	return ApplicationSet{
		RollingSync: reply.Spec.Strategy.Type == "RollingSync", Project: reply.Spec.Template.Spec.Project, Parent: c.parentOf(&marks),
		ignored: reply.Spec.Ignored, whole: whole,
	}, nil
}

// LeavesAlone reports whether the set is told not to undo what a pause does to one of its applications.
func (s *ApplicationSet) LeavesAlone(application string) bool {
	return slices.ContainsFunc(s.ignored, func(rule ignoreRule) bool { return rule.covers(application, enabledPointer) })
}

// Editable is false for a set whose template varies the project, which Argo CD's API refuses to store.
func (s *ApplicationSet) Editable() bool { return !strings.Contains(s.Project, "{{") }

// rulesWith gives the set's ignoreApplicationDifferences with or without the rule that leaves one
// application's pause alone. It is empty when there are none.
func (s *ApplicationSet) rulesWith(application string, ignore bool) (list jsontext.Value) {
	rules := slices.DeleteFunc(slices.Clone(s.ignored), isPauseRule(application))
	if ignore {
		rules = append(rules, pauseRule(application))
	}
	if len(rules) > 0 {
		list, _ = json.Marshal(rules) // they are strings
	}
	return list
}

func pauseRule(application string) ignoreRule {
	return ignoreRule{Name: application, Pointers: []string{enabledPointer}}
}

func isPauseRule(application string) func(ignoreRule) bool {
	return func(rule ignoreRule) bool { return reflect.DeepEqual(rule, pauseRule(application)) }
}

// IgnoresPause reports whether the set has the very rule that IgnorePause adds.
func (s *ApplicationSet) IgnoresPause(application string) bool {
	return slices.ContainsFunc(s.ignored, isPauseRule(application))
}

// IgnorePause has a set that has just been read leave one application's pause alone, or with ignore
// false takes just that rule away again. The set's own API can only store it anew, whereupon Argo CD
// adds an empty template to each generator.
func (c *Client) IgnorePause(ctx context.Context, set ApplicationSet, application string, ignore bool) error {
	// Its finalizers are replaced, not merged.
	metadata := objectOf(set.whole["metadata"])
	maps.DeleteFunc(metadata, func(name string, _ jsontext.Value) bool {
		return !slices.Contains([]string{"name", "namespace", "labels", "annotations", "finalizers"}, name)
	})
	spec := objectOf(set.whole["spec"]).set("ignoreApplicationDifferences", set.rulesWith(application, ignore))
	body := object{"metadata": metadata.json(), "spec": spec.json()}
	return c.call(ctx, request{method: http.MethodPost, path: "/api/v1/applicationsets", query: url.Values{"upsert": {"true"}}, body: body.json()}, nil)
}

// IgnorePauseThrough is IgnorePause as a patch of a parent's resource, which changes nothing else.
func (c *Client) IgnorePauseThrough(ctx context.Context, parent fleet.ServiceKey, set ApplicationSet, owner fleet.Owner, ignore bool) error {
	query := appQuery(parent)
	setGiven(query, "group", "argoproj.io", "version", "v1alpha1", "kind", fleet.OwnerApplicationSet, "namespace", owner.Namespace,
		"resourceName", owner.Name, "patchType", "application/merge-patch+json")
	patch := `{"spec":{"ignoreApplicationDifferences":` + cmp.Or(string(set.rulesWith(owner.Ignores, ignore)), "null") + "}}"
	return c.call(ctx, request{method: http.MethodPost, path: appPath(parent) + "/resource", query: query, body: patch}, nil)
}
