package handler_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/api/handler"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/history/runs"
	. "argosy.example/argosy/internal/server/servertest"
)

type reply struct {
	status int
	header http.Header
	body   string
}

// raw sends a request with only the given headers, and follows no redirect.
func raw(t *testing.T, a *Argosy, method, path, body string, header ...string) reply {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, a.URL+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := a.HTTP.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, string(data)}
}

func TestTheOpenAPIFileIsCurrent(t *testing.T) {
	generated, err := handler.New(handler.Deps{}).OpenAPI()
	committed, _ := os.ReadFile("../../../docs/openapi.json")
	if err != nil || !bytes.Equal(generated, committed) {
		t.Errorf("run 'make openapi' (%v)", err)
	}
}

func TestEveryRouteIsClosedByDefault(t *testing.T) {
	argosy := Start(t)
	paths := operationsOf(argosy)
	if len(paths) < 20 {
		t.Fatalf("only %d paths", len(paths))
	}
	for path, operations := range paths {
		for method, operation := range operations {
			if operation.Right == "none" { // it takes a credential of its own, and has its own test
				continue
			}
			for _, header := range [][]string{nil, {"Authorization", "Bearer wrong"}, {"Authorization", "Bearer "}, {"Cookie", "argosy_session=wrong"}} {
				got := raw(t, argosy, strings.ToUpper(method), pathParameter.ReplaceAllString(path, "1"), "", header...)
				if got.status != http.StatusUnauthorized || got.header.Get("Content-Type") != "application/problem+json" {
					t.Errorf("%s %s with %v: %d", method, path, header, got.status)
				}
			}
		}
	}
	for _, path := range []string{"/healthz", "/readyz"} {
		if got := raw(t, argosy, http.MethodGet, path, ""); got.status != http.StatusOK {
			t.Errorf("%s: %d", path, got.status)
		}
	}
}

func TestALinkSignsInOnceAndTheSessionStaysOnItsOrigin(t *testing.T) {
	argosy := Start(t)
	link := Must[api.SignInLink](argosy, http.MethodPost, "/session/links", nil).Path
	set := raw(t, argosy, http.MethodGet, link, "").header.Get("Set-Cookie")
	if !strings.Contains(set, "HttpOnly") || raw(t, argosy, http.MethodGet, link, "").header.Get("Set-Cookie") != "" {
		t.Fatalf("the first use set %q, and the second must set nothing", set)
	}
	cookie, _, _ := strings.Cut(set, ";")
	for _, c := range []struct {
		method, path string
		header       []string
		want         int
	}{
		{"GET", "/services", nil, 200},
		{"POST", "/session/links", []string{"Origin", argosy.URL}, 200},
		{"POST", "/session/links", []string{"Origin", "http://other.example"}, 403},
		{"POST", "/session/links", []string{"Sec-Fetch-Site", "same-site"}, 403},
		{"GET", "/session", []string{"Origin", "http://other.example", "Upgrade", "websocket"}, 403},
		{"POST", "/session", nil, 401},
		{"DELETE", "/session", nil, 204},
		{"GET", "/services", nil, 401},
	} {
		body := map[bool]string{true: `{"token":"wrong"}`}[c.method+c.path == "POST/session"]
		if got := raw(t, argosy, c.method, api.Prefix+c.path, body, append(c.header, "Cookie", cookie)...); got.status != c.want {
			t.Errorf("%+v: got %d %s", c, got.status, got.body)
		}
	}
}

func TestABadRequestIsExplainedWithoutItsSecrets(t *testing.T) {
	argosy := Start(t)
	for _, body := range []string{
		`{"name":"a","token":"planted","tokenFile":"/etc/passwd"}`, `{"name":1,"token":["planted"]}`, `{"token":"planted"`,
		`{"name":"a","url":"http://u:planted@cd.example","token":"t"}`, `{"token":"` + strings.Repeat("planted", 1<<18) + `"}`,
	} {
		got := raw(t, argosy, http.MethodPost, api.Prefix+"/instances", body, "Authorization", "Bearer "+AdminToken)
		var problem api.ErrorReply
		if json.Unmarshal([]byte(got.body), &problem) != nil || problem.Code != fleet.Invalid || strings.Contains(got.body, "planted") {
			t.Errorf("%.60s: %d %.300s", body, got.status, got.body)
		}
	}
	if audit := Get[api.Page[fleet.AuditEntry]](argosy, "/audit?result=refused"); audit.Total != 5 || strings.Contains(fmt.Sprint(audit), "planted") {
		t.Errorf("got %+v", audit)
	}
}

func populated(t *testing.T) (*Argosy, *Argo) {
	t.Helper()
	argosy, argo := Start(t), StartArgo(t, sim.Options{})
	argo.Populate()
	argo.Update("payments", func(app *sim.Application) { app.Metadata.Labels = map[string]string{"team": "money", "tier": "1"} })
	argo.Update("ledger", func(app *sim.Application) { app.Metadata.Labels = map[string]string{"team": "money"} })
	argosy.Connect("eu", argo, sim.Operator)
	return argosy, argo
}

func TestServicesAreFilteredSortedAndCounted(t *testing.T) {
	argosy, _ := populated(t)
	for query, want := range map[string]string{
		"search=+WEB":                          "web team-a/web",
		"status=cancelled&status=Running":      "paused reports",
		"cluster=staging":                      "base-apps-staging web",
		"env=shop&status=failed&sort=-name":    "web checkout",
		"label=team%3Dmoney":                   "ledger payments",
		"label=team%3Dmoney&label=tier":        "payments",
		"parent=parent":                        "child",
		"applicationSet=base-apps":             "base-apps-staging",
		"env=finance&sort=-status":             "reports ledger",
		"env=shop&status=failed&sort=urgency":  "web checkout", // an unclassified cluster counts as production
		"search=%25&search=%25&instance=other": "",
	} {
		if got := argosy.Names(query); got != want {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
	if page := Get[api.List[fleet.Service]](argosy, "/services?offset=16&limit=5"); page.Total != 18 || len(page.Items) != 2 {
		t.Errorf("got %d of %d", len(page.Items), page.Total)
	}
	rows := Get[api.List[api.ServiceRow]](argosy, "/services/rows?env=finance&sort=-status&offset=1")
	if rows.Total != 2 || len(rows.Items) != 1 || rows.Items[0].Name != "ledger" || rows.Items[0].LastOperation.Status != "failed" {
		t.Errorf("got %+v", rows)
	}
	facets := Get[api.Facets](argosy, "/services/facets?env=finance&status=failed")
	if got := fmt.Sprint(facets.Total, facets.Facets[fleet.ByStatus], facets.Facets[fleet.ByCluster]); got != "1 [{failed 1} {running 1}] [{eu 1}]" {
		t.Errorf("got %s", got)
	}
	for _, query := range []string{"status=broken", "sort=colour", "stat=failed", "limit=10001", "search=" + strings.Repeat("x", 201)} {
		Refused(t, argosy.Do(t.Context(), http.MethodGet, "/services?"+query, nil, nil, nil), fleet.Invalid)
	}
}

func TestTheStreamBringsChangesAndRemovals(t *testing.T) {
	argosy, argo := populated(t)
	doomed := Get[fleet.Service](argosy, argosy.Path("roles")).ID
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	started, added, removed, done := false, false, false, errors.New("done")
	err := argosy.Events(ctx, "/stream", nil, func(_ string, data []byte) error {
		var change api.FleetChange
		if err := json.Unmarshal(data, &change); err != nil {
			return err
		}
		if !started {
			started = true
			argo.Add(sim.App("new"))
			argo.Delete("roles")
		}
		added = added || slices.ContainsFunc(change.Services, func(s fleet.Service) bool { return s.Name == "new" })
		if removed = removed || slices.Contains(change.Removed, doomed); added && removed {
			return done
		}
		return nil
	})
	if !errors.Is(err, done) {
		t.Errorf("added %t, removed %t: %v", added, removed, err)
	}
}

func TestActivityIsPagedAndExportedAsText(t *testing.T) {
	argosy, argo := populated(t)
	argo.Sync("payments", `=cmd|"x",y`)
	argosy.AwaitService("payments", func(s *fleet.Service) bool { return s.LastOperation.Number == 4 })
	all := Get[api.RunPage](argosy, "/runs?limit=1000")
	var paged []api.ServiceRun
	for page := Get[api.RunPage](argosy, "/runs?limit=4"); ; page = Get[api.RunPage](argosy, "/runs?limit=4&after="+page.Next) {
		if paged = append(paged, page.Items...); page.Next == "" {
			break
		}
	}
	same := func(a, b api.ServiceRun) bool { return a.ServiceID == b.ServiceID && a.Number == b.Number }
	if !slices.EqualFunc(paged, all.Items, same) || all.Total < 15 {
		t.Errorf("pages gave %d runs of %d", len(paged), all.Total)
	}
	if failed, _ := client.Items[api.ServiceRun](t.Context(), argosy.Client, "/runs?result=failed&env=finance", nil); len(failed) != 1 || failed[0].Service != "ledger" {
		t.Errorf("got %+v", failed)
	}
	exported := raw(t, argosy, http.MethodGet, api.Prefix+"/runs.csv", "", "Authorization", "Bearer "+AdminToken).body
	rows, err := csv.NewReader(strings.NewReader(exported)).ReadAll()
	actor := slices.Index(runs.CSVHeader, "actor")
	if err != nil || len(rows) != all.Total+1 || !slices.ContainsFunc(rows, func(row []string) bool { return row[actor] == `'=cmd|"x",y` }) {
		t.Errorf("got %v\n%s", err, exported)
	}
}

func TestTheDemoIsKeptApartFromRealData(t *testing.T) {
	argosy, argo := Start(t, func(a *Argosy) { a.Options.Demo = true }), StartArgo(t, sim.Options{})
	argosy.AwaitInstance("production", fleet.Connected)
	Eventually(t, "the demo's last day to be known", func() (float64, bool) {
		unknown := Get[api.HealthHistory](argosy, "/dashboards/health?periodSeconds=86400").Unknown
		return unknown, unknown < 0.02
	})
	Refused(t, argosy.Add("real", argo.URL, argo.Token(sim.Viewer)), fleet.Conflict, "demo")
	Refused(t, argosy.Do(t.Context(), http.MethodGet, "/backup", nil, nil, nil), fleet.Conflict)
	if !Get[api.Session](argosy, "/session").Demo || argosy.Names("") == "" || argosy.Do(t.Context(), http.MethodPost, "/demo/leave", nil, nil, nil) != nil {
		t.Fatal("the demo must be labelled, have services, and let itself be left")
	}
	argosy.Connect("real", argo, sim.Viewer)
	if Get[api.Session](argosy, "/session").Demo || argosy.Names("") != "" {
		t.Error("something of the demo is left")
	}
}
