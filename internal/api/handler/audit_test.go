package handler_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/auth"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
)

func auditOf(argosy *Argosy, query string) []fleet.AuditEntry {
	return Get[api.Page[fleet.AuditEntry]](argosy, "/audit?"+query).Items
}

func TestFailedSignInsAreLimitedForEachTrueAddress(t *testing.T) {
	argosy := Start(t, func(a *Argosy) {
		a.Options.Access.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}
	})
	try := func(from, path, token string) int {
		return raw(t, argosy, http.MethodGet, path, "", "Authorization", "Bearer "+token, "X-Forwarded-For", "198.51.100.9, "+from+", 127.0.0.2").status
	}
	for n := range auth.MaxFailures + 5 {
		want := http.StatusUnauthorized
		if got := try("192.0.2.1", "/api/v1/services", "an-old-token"); got != want {
			t.Errorf("the same token gave %d", got)
		}
		if n >= auth.MaxFailures {
			want = http.StatusTooManyRequests
		}
		if got := try("192.0.2.2", []string{"/api/v1/services", "/metrics", "/api/none"}[n%3], fmt.Sprint("wrong-", n)); got != want {
			t.Errorf("wrong token %d gave %d", n, got)
		}
	}
	made := tokenFor(argosy, fleet.APIToken{Name: "ci", Role: "viewer"})
	if got := fmt.Sprint(try("192.0.2.2", "/metrics", AdminToken), try("192.0.2.2", "/metrics", made), try("192.0.2.1", "/metrics", AdminToken)); got != "429 200 200" {
		t.Errorf("a short token, a long one, and another address gave %s", got)
	}
	counts := map[string]int{}
	for _, entry := range auditOf(argosy, "actor=anonymous") {
		counts[entry.From]++
	}
	if got := fmt.Sprint(counts); got != "map[192.0.2.1:1 192.0.2.2:10]" {
		t.Errorf("the log has %s", got)
	}

	argosy.Options.Access.TrustedProxies = nil
	argosy.Restart()
	try("192.0.2.3", "/metrics", "wrong")
	if from := auditOf(argosy, "limit=1")[0].From; from != "127.0.0.1" {
		t.Errorf("an untrusted proxy was believed: %s", from)
	}
}

func TestAGatewaysOwnTokenDoesNotMakeGuessesCountOnce(t *testing.T) {
	argosy := Start(t)
	var last reply
	for n := range auth.MaxFailures + 1 {
		last = raw(t, argosy, http.MethodPost, api.Prefix+"/session", fmt.Sprintf(`{"token": "wrong-%d"}`, n), "Content-Type", "application/json", "Authorization", "Bearer the-gateways")
	}
	if last.status != http.StatusTooManyRequests {
		t.Errorf("got %+v", last)
	}
}

func TestAnAgentsOldTokenCountsOnceBehindAGateway(t *testing.T) {
	argosy := Start(t)
	for range 3 {
		raw(t, argosy, http.MethodGet, api.Prefix+"/agent", "", "Authorization", "Basic the-gateways", "Argosy-Agent-Token", "revoked")
	}
	if got := auditOf(argosy, "action=open-tunnel"); len(got) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestStrangersCannotKeepAPersonsRefusalOutOfTheLog(t *testing.T) {
	issuer := StartIssuer(t)
	argosy := Start(t, issuer.Use)
	argosy.Token = tokenFor(argosy, fleet.APIToken{Name: "long", Role: "admin"}) // it works while the address is blocked
	for n := range auth.MaxFailures {
		raw(t, argosy, http.MethodGet, "/metrics", "", "Authorization", fmt.Sprint("Bearer wrong-", n))
	}
	issuer.SignIn(argosy, "guest", "")
	if got := auditOf(argosy, "actor=guest@example.com"); len(got) != 1 || !strings.Contains(got[0].Message, "sent none in the claim groups") {
		t.Errorf("got %+v", got)
	}
}

func TestTheAuditLogSaysWhatChanged(t *testing.T) {
	argosy, argo := Start(t), StartArgo(t, sim.Options{})
	argosy.Connect("eu", argo, sim.Operator)
	Must[fleet.Instance](argosy, http.MethodPatch, "/instances/eu", map[string]any{"readOnly": false, "headers": map[string]string{"X-Key": "a-secret"}})
	for _, production := range []bool{true, true, false, false} {
		succeeds(t, argosy.Do(t.Context(), http.MethodPut, "/clusters/us/reports/1", nil, fleet.ClusterReport{Production: &production}, nil))
	}
	var got []string
	for _, entry := range auditOf(argosy, "action=update-instance&action=report-cluster") {
		got = append(got, entry.Target+": "+entry.Detail)
	}
	if want := "us: staging | us: production | eu: Sets headers, readOnly=false."; strings.Join(got, " | ") != want {
		t.Errorf("got %q", got)
	}
}

func TestAReaderWhoLeftAnEmptyAuditLogMissesNothing(t *testing.T) {
	argosy := Start(t)
	tokenFor(argosy, fleet.APIToken{Name: "meanwhile", Role: "viewer"})
	var streamed string
	_ = argosy.Events(t.Context(), "/audit/stream?afterId=0", nil, func(event string, data []byte) error {
		if streamed = string(data); event == "start" && streamed == "0" {
			return nil
		}
		return errors.New("enough")
	})
	if !strings.Contains(streamed, `"target":"meanwhile"`) {
		t.Errorf("got %s", streamed)
	}
}

func TestTheAuditLogIsExportedStreamedAndExpired(t *testing.T) {
	argosy := Start(t)
	tokenFor(argosy, fleet.APIToken{Name: "first", Role: "viewer"})
	Refused(t, send(t, argosy.Client, http.MethodDelete, "/tokens/=SUM(1)"), fleet.NotFound)
	export := func(path string) string {
		return raw(t, argosy, http.MethodGet, api.Prefix+path, "", "Authorization", "Bearer "+AdminToken).body
	}
	if csv := export("/audit.csv?result=refused"); strings.Count(csv, "\n") != 2 || !strings.Contains(csv, ",revoke-token,'=SUM(1),refused,127.0.0.1,") {
		t.Errorf("got %s", csv)
	}
	if lines := strings.Split(export("/audit.jsonl"), "\n"); len(lines) != 5 || !strings.Contains(lines[0], `"target":"first"`) || !strings.Contains(lines[2], "export-audit") {
		t.Errorf("got %q", lines)
	}

	var streamed string
	_ = argosy.Events(t.Context(), "/audit/stream?action=create-token", nil, func(event string, data []byte) error {
		if event == "start" {
			tokenFor(argosy, fleet.APIToken{Name: "second", Role: "viewer"})
			return nil
		}
		streamed = string(data)
		return errors.New("enough")
	})
	if !strings.Contains(streamed, `"target":"second"`) {
		t.Errorf("got %s", streamed)
	}

	argosy.Options.Access.AuditRetention = time.Nanosecond
	argosy.Restart()
	Eventually(t, "all but the newest entry to expire", func() ([]fleet.AuditEntry, bool) {
		entries := auditOf(argosy, "")
		return entries, len(entries) == 1 && entries[0].Target == "second"
	})
}

func TestProductionCanNeedAReason(t *testing.T) {
	argosy, argo := Start(t, func(a *Argosy) { a.Options.Access.RequireReason = true }), StartArgo(t, sim.Options{})
	argo.Add(sim.App("web"), sim.App("db"))
	argosy.Connect("eu", argo, sim.Operator)
	post := func(path string, body map[string]any) error {
		body["confirm"] = true
		return argosy.Do(t.Context(), http.MethodPost, path, nil, body, nil)
	}
	succeeds(t, post("/services/eu/argocd/db/sync", map[string]any{}))
	Must[fleet.Cluster](argosy, http.MethodPatch, "/clusters/eu", map[string]bool{"production": true})
	for _, action := range []string{"sync", "rollback", "pause", "resume"} {
		Refused(t, post("/services/eu/argocd/web/"+action, map[string]any{"reason": " "}), fleet.Invalid, "needs a reason")
	}
	Refused(t, post("/batches", map[string]any{"kind": "sync", "all": true}), fleet.Invalid, "needs a reason")
	succeeds(t, post("/services/eu/argocd/web/refresh", map[string]any{}))
	succeeds(t, post("/services/eu/argocd/web/sync", map[string]any{"reason": "release"}))
}

func TestEachUserHasALimitOfStreams(t *testing.T) {
	argosy := Start(t, func(a *Argosy) { a.Options.Access.MaxStreams = 1 })
	other, _ := client.New(argosy.URL, tokenFor(argosy, fleet.APIToken{Name: "other", Role: "viewer"}))
	defer other.HTTP.CloseIdleConnections()
	first, err := argosy.Open(t.Context(), http.MethodGet, "/stream", nil, nil)
	succeeds(t, err)
	Refused(t, send(t, argosy.Client, http.MethodGet, "/stream"), fleet.TooMany, "--max-streams")
	succeeds(t, send(t, other, http.MethodGet, "/stream"))
	succeeds(t, first.Close())
	Eventually(t, "the place to be free", func() (any, bool) {
		err := send(t, argosy.Client, http.MethodGet, "/stream")
		return err, err == nil
	})
}
