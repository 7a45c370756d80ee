package argocd

import (
	"context"
	"net/url"
	"slices"
	"strings"
)

// ApplicationSet is what bears on acting on a set's applications by hand.
type ApplicationSet struct {
	RollingSync bool
	// LeavesPolicy is set when the set is told to ignore changes to the application's auto-sync.
	LeavesPolicy bool
}

// ApplicationSet reads a set, as it concerns one of its applications.
func (c *Client) ApplicationSet(ctx context.Context, namespace, name, application string) (ApplicationSet, error) {
	var reply struct {
		Spec struct {
			Strategy struct {
				Type string `json:"type"`
			} `json:"strategy"`
			Ignored []struct {
				Name     string   `json:"name"`
				Pointers []string `json:"jsonPointers"`
				Paths    []string `json:"jqPathExpressions"`
			} `json:"ignoreApplicationDifferences"`
		} `json:"spec"`
	}
	err := c.get(ctx, "/api/v1/applicationsets/"+url.PathEscape(name), url.Values{"appsetNamespace": {namespace}}, &reply)
	set := ApplicationSet{RollingSync: reply.Spec.Strategy.Type == "RollingSync"}
	coversPolicy := func(path string) bool {
		path = strings.ReplaceAll(path, ".", "/")
		return path == "/spec" || path == "/spec/syncPolicy" || path == "/spec/syncPolicy/automated"
	}
	for _, rule := range reply.Spec.Ignored {
		if (rule.Name == "" || rule.Name == application) && slices.ContainsFunc(slices.Concat(rule.Pointers, rule.Paths), coversPolicy) {
			set.LeavesPolicy = true
		}
	}
	return set, err
}
