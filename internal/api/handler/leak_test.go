package handler_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
)

// fetch gives a reply's status and body, or a stream's first event.
func fetch(t *testing.T, c *client.Client, path string) string {
	t.Helper()
	if strings.HasSuffix(path, "/stream") {
		var first string
		_ = c.Events(t.Context(), path, nil, func(_ string, data []byte) error {
			first = string(data)
			return context.Canceled
		})
		return first
	}
	body, err := c.Open(t.Context(), http.MethodGet, path, nil, nil)
	if err != nil {
		return fmt.Sprintf("%s: %v", fleet.CodeOf(err), err)
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	succeeds(t, err)
	return string(data)
}

// everyRead gives each GET route with its parameters filled in, and also asked about the name where it takes one.
func everyRead(argosy *Argosy, instance, service, place string, ids ...string) (paths []string) {
	for pattern, methods := range operationsOf(argosy) {
		if operation, isRead := methods["get"]; !isRead || operation.Right == "none" || strings.HasSuffix(pattern, "openapi.json") {
			continue
		}
		path := strings.NewReplacer(api.Prefix, "", "instances/{name}", "instances/"+instance, "clusters/{name}", "clusters/"+place,
			"{instance}", "eu", "{appNamespace}", "argocd", "{name}", service, "{number}", "1", "{pod}", "none").Replace(pattern)
		for _, id := range ids {
			paths = append(paths, strings.Replace(path, "{id}", id, 1))
		}
		for _, parameter := range methods["get"].Parameters {
			if value := map[string]string{"ref": service, "service": service, "search": service, "text": service, "cluster": place, "instance": instance}[parameter.Name]; value != "" && parameter.In == "query" {
				paths = append(paths, path+"?"+parameter.Name+"="+value)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// passing is what changes by itself: times, and lengths of time.
var passing = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z|"(unknownShare|\w*[sS]econds\w*)":(\{[^}]*\}|[\d.e+-]+)`)

func TestAStagingUserFindsNoTraceOfProduction(t *testing.T) {
	issuer := StartIssuer(t)
	argosy, shared, apart := Start(t, issuer.Use), StartArgo(t, sim.Options{}), StartArgo(t, sim.Options{})
	shared.Add(sim.App("web"), sim.App("broken"))
	argosy.Connect("eu", shared, sim.Admin)
	grant(argosy, "staging", "dev", "operator", fleet.Limit{Types: []string{"staging"}})
	dev, _ := issuer.SignIn(argosy, "dev", "dev")
	snapshot := func() map[string]string {
		replies := map[string]string{}
		for _, path := range everyRead(argosy, "eu", "web", "eu", "none") {
			if !strings.HasPrefix(path, "/services/eu/") { // those come from Argo CD, and hold the simulator's clock
				replies[path] = passing.ReplaceAllString(fetch(t, dev, path), "")
			}
		}
		return replies
	}
	Eventually(t, "the commits' details, which are fetched late", func() (any, bool) { return nil, strings.Count(fetch(t, dev, "/runs"), `"commit":`) == 2 })
	before := snapshot()

	// Production comes to the instance that staging is on, and to one of its own.
	for argo, name := range map[*Argo]string{shared: "hidden", apart: "hidden-too"} {
		app := sim.App(name)
		app.Spec.Destination = sim.Destination{Name: "hidden-cluster", Namespace: "hidden-env"}
		app.Metadata.Labels = map[string]string{"hidden-key": "hidden-value"}
		argo.Add(app)
	}
	argosy.Connect("hidden-argo", apart, sim.Admin)
	argosy.AwaitService("hidden", func(*fleet.Service) bool { return true })
	post := func(method, path string, body map[string]any) {
		succeeds(t, argosy.Do(t.Context(), method, path, nil, body, nil))
	}
	post(http.MethodPatch, "/clusters/hidden-cluster", map[string]any{"production": true, "instance": "eu"})
	hidden := argosy.AwaitService("hidden", func(s *fleet.Service) bool { return s.EnvironmentType == fleet.TypeProduction })
	action := Must[api.Progress](argosy, http.MethodPost, "/services/eu/argocd/hidden/sync", map[string]any{"confirm": true, "reason": "hidden-reason"}).Action.ID
	argosy.AwaitService("hidden", func(s *fleet.Service) bool { return s.LastOperation.Number == 2 && s.Status == "success" })
	post(http.MethodPost, "/alert-rules", map[string]any{"name": "failed", "when": "run-failed"})
	post(http.MethodPut, "/environments/"+hidden.EnvironmentID+"/log-retention", map[string]any{"enabled": true})
	shared.Fail("hidden", sim.HookFails)
	Eventually(t, "an alert", func() (any, bool) { return nil, Get[api.List[fleet.Alert]](argosy, "/alerts").Total > 0 })
	for _, subject := range []string{"hidden", "cluster hidden-cluster", "instance hidden-argo"} {
		post(http.MethodPost, "/silences", map[string]any{"subject": subject, "until": time.Now().Add(time.Hour)})
	}
	batchOf := func(services ...string) string {
		id := Must[fleet.Batch](argosy, http.MethodPost, "/batches", map[string]any{"kind": "refresh", "services": services}).ID
		Eventually(t, "the batch to end", func() (any, bool) { return nil, Get[*fleet.Batch](argosy, "/batches/"+id).Ended() })
		return id
	}
	batch := batchOf("hidden", "hidden-too")

	t.Run("no count changes", func(t *testing.T) {
		after := snapshot()
		for _, path := range slices.Sorted(maps.Keys(before)) {
			if before[path] != after[path] {
				t.Errorf("%s gave\n%.2500s\nand now\n%.2500s", path, before[path], after[path])
			}
		}
	})
	t.Run("what is hidden reads as what does not exist", func(t *testing.T) {
		absent := strings.NewReplacer("hidden", "absent", hidden.EnvironmentID, "absent-id", action, "absent-id", batch, "absent-id")
		for _, path := range everyRead(argosy, "hidden-argo", "hidden", "hidden-cluster", hidden.EnvironmentID, action, batch) {
			got, want := passing.ReplaceAllString(fetch(t, dev, path), ""), passing.ReplaceAllString(fetch(t, dev, absent.Replace(path)), "")
			if absent.Replace(got) != want {
				t.Errorf("%s gives\n%.500s\nin place of\n%.500s", path, got, want)
			}
		}
	})
	t.Run("no name shows", func(t *testing.T) {
		mixed, traces := batchOf("web", "hidden"), 0
		shared.Fail("broken", sim.HookFails)
		argosy.AwaitNames("status=failed", "broken hidden")
		for _, path := range everyRead(argosy, "eu", "broken", "eu", mixed) {
			if reply := fetch(t, dev, path); strings.Contains(reply, "hidden") {
				t.Errorf("%s gives %.2000s", path, reply)
			}
			if strings.Contains(fetch(t, argosy.Client, path), "hidden") {
				traces++
			}
		}
		if traces < 20 {
			t.Errorf("the admin finds it in only %d replies", traces)
		}
		if seen := read[fleet.Batch](t, dev, "/batches/"+mixed); seen.Counts[fleet.StateSucceeded] != 1 {
			t.Errorf("got %+v", seen)
		}
		Refused(t, send(t, dev, http.MethodPost, "/batches/"+mixed+"/stop"), fleet.Forbidden)
		if status := issuer.Visit(dev.HTTP, argosy.URL+"/metrics", "", "").StatusCode; status != http.StatusForbidden { //nolint:bodyclose // closed
			t.Errorf("/metrics gave %d", status)
		}
	})
	t.Run("the stream keeps silent", func(t *testing.T) {
		done, started := errors.New("done"), false
		err := dev.Events(t.Context(), "/stream", nil, func(_ string, data []byte) error {
			if !started {
				started = true
				shared.Delete("hidden")
				apart.Fail("hidden-too", sim.HookFails)
				argosy.AwaitNames("status=failed", "broken hidden-too")
				shared.Add(sim.App("last"))
			}
			if strings.Contains(string(data), "hidden") || !strings.Contains(string(data), `"removed":[]`) {
				t.Errorf("got %s", data)
			}
			if strings.Contains(string(data), `"name":"last"`) {
				return done
			}
			return nil
		})
		if !errors.Is(err, done) {
			t.Error(err)
		}
	})
}
