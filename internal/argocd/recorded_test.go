package argocd

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"argosy.example/argosy/internal/fleet"
)

// clientOf serves a handler, and gives a client of it.
func clientOf(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := New(fleet.InstanceSettings{Name: "eu", URL: server.URL}, fleet.Credentials{Token: "planted-token"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// replay answers every request with a reply recorded from Argo CD v3.5.1.
func replay(t *testing.T, file string) *Client {
	t.Helper()
	return clientOf(t, func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, "testdata/"+file) })
}

func TestRecordedList(t *testing.T) {
	var lines []string
	_, err := replay(t, "list.json").List(t.Context(), func(app *fleet.Application) error {
		seen := fleet.Observe(fleet.Cursor{}, app, time.Now())
		s := seen.Summary
		line := fmt.Sprintf("%s/%s %s %.7s runs=%d auto=%t %s%s %s", app.Key.AppNamespace, app.Key.Name, s.Status, s.TargetVersion,
			len(seen.Runs), s.AutoSync, s.ApplicationSet, s.Parent, cmp.Or(s.Problem, &fleet.Problem{}).Kind)
		lines = append(lines, strings.Join(strings.Fields(line), " "))
		return nil
	})
	want := `argocd/base-apps-staging failed cebdada runs=1 auto=true base-apps Degraded
argocd/broken pending runs=0 auto=false ComparisonError
argocd/cache success 1.2.3 runs=1 auto=true
argocd/checkout failed cebdada runs=1 auto=true Degraded
argocd/child success cebdada runs=1 auto=true parent
argocd/ledger failed runs=1 auto=false SyncFailed
argocd/lost pending runs=0 auto=false InvalidSpecError
argocd/parent success cebdada runs=1 auto=true
argocd/paused cancelled cebdada runs=1 auto=true
argocd/payments pending 9d21dd1 runs=3 auto=false
argocd/reports running runs=1 auto=false
argocd/roles success cebdada runs=1 auto=true
argocd/search success cebdada runs=1 auto=true
argocd/sourceless pending runs=0 auto=false InvalidSpecError
argocd/storefront success cebdada runs=1 auto=true
argocd/unsynced failed runs=0 auto=false Missing
argocd/web failed cebdada runs=1 auto=true Degraded
team-a/web success cebdada runs=1 auto=true`
	slices.Sort(lines)
	if got := strings.Join(lines, "\n"); err != nil || got != want {
		t.Errorf("got %v and\n%s", err, got)
	}
}

func TestRecordedOperationsMakeOneRunEach(t *testing.T) {
	for file, want := range map[string]string{
		"watch-sync-sse.txt":     "+1 sync success",
		"watch-rollback-sse.txt": "+1 rollback success",
		"watch-dry-run-sse.txt":  "+1 sync dry-run",
		"watch-terminate.txt":    "+0 sync cancelled",
	} {
		var cursor fleet.Cursor
		runs, imported := map[int]fleet.Run{}, -1
		_ = replay(t, file).Watch(t.Context(), func() {}, func(event Event) error {
			seen := fleet.Observe(cursor, event.Application, time.Now())
			cursor = seen.Cursor
			if imported < 0 {
				imported = cursor.LastNumber
			}
			for _, run := range seen.Runs {
				runs[run.Number] = run
			}
			return nil
		})
		last := runs[cursor.LastNumber]
		if got := fmt.Sprintf("+%d %s %s", cursor.LastNumber-imported, last.Kind, last.Result()); got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}

func TestAListAndAWatchGiveOneSpecTheSameDigest(t *testing.T) {
	digests := map[uint32]int{}
	note := func(app *fleet.Application) error {
		if app.Key.Name == "payments" {
			digests[app.SpecDigest]++
		}
		return nil
	}
	_, err := replay(t, "list.json").List(t.Context(), note)
	_ = replay(t, "watch-sync-sse.txt").Watch(t.Context(), func() {}, func(event Event) error { return note(event.Application) })
	if err != nil || len(digests) != 1 || digests[0] != 0 {
		t.Errorf("got %v, %v", digests, err)
	}
}
