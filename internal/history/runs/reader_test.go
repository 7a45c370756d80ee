package runs_test

import (
	"encoding/csv"
	"fmt"
	"net/http"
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

// withRuns has the services web and db with four runs each, which began in the same seconds.
func withRuns(t *testing.T) (*Argosy, *Argo) {
	t.Parallel()
	a, argo := Start(t), StartArgo(t, sim.Options{})
	began := time.Now().Add(-time.Hour).Truncate(time.Second)
	for _, name := range []string{"web", "db"} {
		app := sim.App(name)
		app.Spec.Destination.Namespace = name
		argo.AddAt(began, app)
		for i := 1; i <= 3; i++ {
			at := began.Add(time.Duration(i) * time.Minute)
			argo.Commit(sim.Commit{Source: *app.Spec.Source, Date: at, Message: "=Release " + name, Workload: sim.Workload{Replicas: i + 1}})
			argo.DeployAt(at, name, "ci")
		}
	}
	a.Connect("eu", argo, sim.Operator)
	Eventually(t, "the runs", func() (int, bool) { n := len(a.Runs("")); return n, n == 8 })
	return a, argo
}

func names(runs []api.ServiceRun) (all []string) {
	for _, run := range runs {
		all = append(all, fmt.Sprint(run.Service, run.Number))
	}
	return all
}

func TestPagesNeitherSkipNorRepeatARunWhileNewOnesArrive(t *testing.T) {
	a, argo := withRuns(t)
	want := names(a.Runs(""))
	page := Get[api.RunPage](a, "/runs?limit=3")
	argo.Release("web", "9.0.0")
	argo.Sync("web", "ci")
	Eventually(t, "a new run", func() (any, bool) { return nil, len(a.Runs("web")) == 5 })
	got := names(page.Items)
	for page.Next != "" {
		page = Get[api.RunPage](a, "/runs?limit=3&after="+page.Next)
		got = append(got, names(page.Items)...)
	}
	if !slices.Equal(got, want) || page.Total != 9 {
		t.Errorf("got %v of %d, want %v of 9", got, page.Total, want)
	}
	for _, cursor := range []string{"x", "1_2", "1_2_3_4"} {
		Refused(t, a.Do(t.Context(), http.MethodGet, "/runs?after="+cursor, nil, nil, nil), fleet.Invalid, "the next of an earlier page")
	}
}

func TestPagesAndExportsKeepToTheCallersScope(t *testing.T) {
	a, _ := withRuns(t)
	token := Must[api.CreatedToken](a, http.MethodPost, "/tokens", map[string]any{
		"name": "db-only", "role": "viewer", "limit": map[string]any{"namespaces": []string{"db"}},
	})
	limited, _ := client.New(a.URL, token.Token)
	defer limited.HTTP.CloseIdleConnections()
	runs, err := limited.ListRuns(t.Context(), api.ActivityFilter{}, 0)
	if got := strings.Join(names(runs), " "); got != "db4 db3 db2 db1" || err != nil {
		t.Errorf("got %s, %v", got, err)
	}

	Eventually(t, "the commit", func() (any, bool) { return nil, a.Runs("db")[0].Commit() != nil })
	var file strings.Builder
	if err := limited.ExportRuns(t.Context(), api.ActivityFilter{}, &file); err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(file.String())).ReadAll()
	if err != nil || len(rows) != 5 || strings.Contains(file.String(), "web") {
		t.Fatalf("%v:\n%s", err, &file)
	}
	if subject := rows[1][slices.Index(rows[0], "commit_subject")]; subject != "'=Release db" {
		t.Errorf("a formula was exported as %q", subject)
	}
	wrong := api.ActivityFilter{RunFilter: api.RunFilter{Result: []string{"fine"}}}
	Refused(t, limited.ExportRuns(t.Context(), wrong, &file), fleet.Invalid, `"fine" is no result`)
}
