package argocd

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"argosy.example/argosy/internal/fleet"
)

// object is JSON that is changed in one place, and otherwise sent back as it came.
type object map[string]jsontext.Value

func objectOf(value jsontext.Value) object {
	o := object{}
	if value.Kind() == '{' {
		_ = json.Unmarshal(value, &o, lenient) // it has been decoded once
	}
	return o
}

// set removes the field for a value that is empty.
func (o object) set(name string, value jsontext.Value) object {
	o[name] = value
	if len(value) == 0 {
		delete(o, name)
	}
	return o
}

func (o object) json() jsontext.Value {
	encoded, _ := json.Marshal(o, lenient, json.Deterministic(true)) // its values are JSON
	return encoded
}

// SetPolicy replaces the auto-sync policy of an application that has just been read, and gives the
// policy that Argo CD kept. A patch would be refused while Git's head does not render, so the whole
// spec is sent back unvalidated.
func (c *Client) SetPolicy(ctx context.Context, live Live, policy fleet.Policy) (fleet.Policy, error) {
	whole := objectOf(live.Spec)
	whole.set("syncPolicy", objectOf(whole["syncPolicy"]).set("automated", jsontext.Value(policy)).json())
	query := appQuery(live.Key)
	query.Set("validate", "false")
	var kept spec
	err := c.call(ctx, request{method: http.MethodPut, path: appPath(live.Key) + "/spec", query: query, body: whole.json()}, &kept)
	if automated := kept.SyncPolicy.Automated; automated.Kind() == '{' {
		return fleet.Policy(automated), err
	}
	return "", err
}

// enabledPointer is all that a pause changes.
const enabledPointer = "/spec/syncPolicy/automated/enabled"

// ignoreRule is an entry of ignoreDifferences or ignoreApplicationDifferences.
type ignoreRule struct {
	Group     string   `json:"group,omitzero"`
	Kind      string   `json:"kind,omitzero"`
	Namespace string   `json:"namespace,omitzero"`
	Name      string   `json:"name,omitzero"`
	Pointers  []string `json:"jsonPointers,omitempty"`
	Paths     []string `json:"jqPathExpressions,omitempty"`
}

func (r *ignoreRule) covers(name, pointer string) bool {
	return (r.Name == "" || r.Name == name) && slices.ContainsFunc(slices.Concat(r.Pointers, r.Paths), func(path string) bool {
		return path != "" && strings.HasPrefix(pointer+"/", strings.ReplaceAll(path, ".", "/")+"/")
	})
}

// LeavesAlone reports whether a parent application is told not to undo what a pause does to a child.
func (l *Live) LeavesAlone(child fleet.Owner) bool {
	var parent struct {
		Ignored    []ignoreRule `json:"ignoreDifferences"`
		SyncPolicy struct {
			Options []string `json:"syncOptions"`
		} `json:"syncPolicy"`
	}
	// Without this option, a sync for any other reason applies the ignored fields too.
	if json.Unmarshal(l.Spec, &parent, lenient) != nil || !slices.Contains(parent.SyncPolicy.Options, "RespectIgnoreDifferences=true") {
		return false
	}
	pointer := enabledPointer
	if child.Kind == fleet.OwnerApplicationSet {
		pointer = "/spec/ignoreApplicationDifferences"
	}
	return slices.ContainsFunc(parent.Ignored, func(rule ignoreRule) bool {
		isKind := (rule.Kind == child.Kind || rule.Kind == "*") && (rule.Group == "argoproj.io" || rule.Group == "*")
		return isKind && (rule.Namespace == "" || rule.Namespace == child.Namespace) && rule.covers(child.Name, pointer)
	})
}
