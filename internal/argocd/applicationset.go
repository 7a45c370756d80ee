package argocd

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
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

// IgnorePause has a set that has just been read leave one application's pause alone, or with ignore
// false takes just that rule away again.
func (c *Client) IgnorePause(ctx context.Context, set ApplicationSet, application string, ignore bool) error {
	own := ignoreRule{Name: application, Pointers: []string{enabledPointer}}
	rules := slices.DeleteFunc(slices.Clone(set.ignored), func(rule ignoreRule) bool { return reflect.DeepEqual(rule, own) })
	if ignore {
		rules = append(rules, own)
	}
	if len(rules) == len(set.ignored) {
		return nil
	}
	var list jsontext.Value
	if len(rules) > 0 {
		list, _ = json.Marshal(rules) // they are strings
	}
	// The API's one way to change a set is to create it again. Its finalizers are replaced, not merged.
	metadata := objectOf(set.whole["metadata"])
	maps.DeleteFunc(metadata, func(name string, _ jsontext.Value) bool {
		return !slices.Contains([]string{"name", "namespace", "labels", "annotations", "finalizers"}, name)
	})
	body := object{"metadata": metadata.json(), "spec": objectOf(set.whole["spec"]).set("ignoreApplicationDifferences", list).json()}
	return c.call(ctx, request{method: http.MethodPost, path: "/api/v1/applicationsets", query: url.Values{"upsert": {"true"}}, body: body.json()}, nil)
}
