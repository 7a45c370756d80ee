package api_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/client"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
)

func tokenFor(argosy *Argosy, token fleet.APIToken) string {
	return Must[api.CreatedToken](argosy, http.MethodPost, "/tokens", token).Token
}

type operations map[string]map[string]struct {
	Right      fleet.Right `json:"x-right"`
	Parameters []struct {
		Name string `json:"name"`
		In   string `json:"in"`
	} `json:"parameters"`
}

func operationsOf(argosy *Argosy) operations {
	return Get[struct {
		Paths operations `json:"paths"`
	}](argosy, "/openapi.json").Paths
}

var pathParameter = regexp.MustCompile(`\{\w+\}`)

func TestEveryRouteAdmitsJustTheRolesThatHaveItsRight(t *testing.T) {
	argosy := Start(t)
	public := []string{"post /session", "post /session/logins", "get /session/methods", "get /agent", "get /agent/forward"}
	for role, rights := range map[string]string{
		"viewer": "any read logs", "operator": "any read logs operate", "reporter": "any report", "admin": "any read logs operate shell report admin",
	} {
		token := tokenFor(argosy, fleet.APIToken{Name: "a-" + role, Role: role})
		for path, methods := range operationsOf(argosy) {
			for method, operation := range methods {
				if operation.Right == "none" {
					if !slices.Contains(public, method+" "+strings.TrimPrefix(path, api.Prefix)) {
						t.Errorf("%s %s is open to strangers", method, path)
					}
					continue
				}
				// The unknown parameter stops an admitted request before it does anything.
				got := raw(t, argosy, strings.ToUpper(method), pathParameter.ReplaceAllString(path, "1")+"?unknown=1", "", "Authorization", "Bearer "+token)
				if allowed := slices.Contains(strings.Fields(rights), string(operation.Right)); allowed == (got.status == http.StatusForbidden) || got.status == http.StatusUnauthorized || operation.Right == "" {
					t.Errorf("%s: %s %s needs %q, and gave %d", role, method, path, operation.Right, got.status)
				}
			}
		}
	}
}

func TestALimitedTokenActsWithinItsLimitUntilRevoked(t *testing.T) {
	argosy, argo := Start(t), StartArgo(t, sim.Options{})
	hidden := sim.App("hidden")
	hidden.Spec.Destination = sim.Destination{Name: "hidden-cluster", Namespace: "hidden-env"}
	argo.Add(sim.App("web"), hidden)
	argosy.Connect("eu", argo, sim.Operator)
	token := tokenFor(argosy, fleet.APIToken{Name: "staging", Role: "operator", Limit: fleet.Limit{Types: []string{"staging"}}})

	limited, _ := client.New(argosy.URL, token)
	defer limited.HTTP.CloseIdleConnections()
	Refused(t, limited.Do(t.Context(), http.MethodPost, "/services/eu/argocd/hidden/sync", nil, nil, nil), fleet.NotFound)
	if err := limited.Do(t.Context(), http.MethodPost, "/services/eu/argocd/web/sync", nil, nil, nil); err != nil {
		t.Fatal(err)
	}
	argosy.AwaitService("web", func(s *fleet.Service) bool { return s.LastOperation.Number == 2 })
	if actor, tokens := argosy.Runs("web")[0].Actor, Get[api.List[fleet.APIToken]](argosy, "/tokens").Items; actor != "staging" || tokens[0].LastUsedAt.IsZero() {
		t.Errorf("got %s, %+v", actor, tokens)
	}

	// Revoking ends the stream, so Events returns.
	revoked := false
	_ = limited.Events(t.Context(), "/stream", nil, func(string, []byte) error {
		revoked = revoked || argosy.Do(t.Context(), http.MethodDelete, "/tokens/staging", nil, nil, nil) == nil
		return nil
	})
	Refused(t, limited.Do(t.Context(), http.MethodGet, "/services", nil, nil, nil), fleet.Unauthenticated)
}
