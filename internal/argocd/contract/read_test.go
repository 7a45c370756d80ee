package contract

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestStatusesAndWords(t *testing.T) {
	s := connect(t)
	const canI = "/api/v1/account/can-i/"
	// v3.2 compares a source's revision with itself, and so lets one of several past auto-sync.
	otherRevision := "Cannot sync source"
	if strings.HasPrefix(s.get("/api/version").at("Version").String(), "v3.2.") {
		otherRevision = "unable to resolve 'other'"
	}
	for _, c := range []struct {
		token, call, body string
		status            int
		words             string
	}{
		{"", "GET /api/version", "", 200, `"Version":"v3.`},
		{"garbage", "GET /api/v1/session/userinfo", "", 200, "{}"},
		{s.operator, "GET /api/v1/session/userinfo", "", 200, `"loggedIn":true`},
		{s.operator, "GET /api/v1/settings", "", 200, `"execEnabled":true`},
		{"garbage", "GET " + apps, "", 401, `"code":16`},
		{"garbage", "GET /api/v1/stream/applications", "", 401, `"grpc_code":16`},
		{s.nobody, "GET " + apps, "", 200, `"items":null`},
		{s.nobody, "GET " + canI + "applications/get/*%2F*", "", 200, `"no"`},
		{s.viewer, "GET " + canI + "applications/get/*%2F*", "", 200, `"yes"`},
		{s.viewer, "GET " + canI + "logs/get/*%2F*", "", 200, `"no"`},
		{s.operator, "GET " + canI + "exec/create/*%2F*", "", 200, `"yes"`},
		{s.operator, "GET " + canI + "applications/action%2Fapps%2FDeployment%2Frestart/*%2F*", "", 200, `"no"`},
		{s.operator, "GET " + canI + "applications/restart/*%2F*", "", 400, "does not contain"},
		{s.viewer, "GET /api/v1/clusters", "", 200, `"items":null`},
		{s.operator, "GET /api/v1/clusters", "", 200, `"name":"in-cluster"`},
		{s.operator, "DELETE /api/v1/clusters/no-such-cluster?id.type=name", "", 403, "permission denied"},
		{s.operator, "GET /wrong" + apps, "", 404, ""}, // Its text may come gzipped, with no header to say so.
		{s.operator, "GET " + apps + "/no-such-app", "", 403, "permission denied"},
		{s.operator, "GET " + apps + "/no-such-app?project=default", "", 404, "not found"},
		{s.operator, "GET " + apps + "/web?appNamespace=team-a", "", 200, `"name":"web","namespace":"team-a"`},
		{s.operator, "GET " + apps + "/cache/revisions/1.2.3/metadata", "", 500, "must be resolved"},
		{s.operator, "GET " + apps + "/cache/revisions/1.2.3/chartdetails", "", 200, "{}"},
		{s.viewer, "GET " + apps + "/storefront/logs?container=app", "", 403, "logs, get, default/storefront"},
		{s.viewer, "POST " + apps + "/payments/sync", "{}", 403, "applications, sync, default/payments"},
		{s.viewer, "PATCH " + apps + "/payments", `{"patchType":"merge","patch":"{}"}`, 403, "applications, update"},
		{s.operator, "POST " + apps + "/payments/sync", `{"revision":"no-such-branch"}`, 400, "unable to resolve 'no-such-branch'"},
		{s.operator, "POST " + apps + "/storefront/sync", `{"revision":"other"}`, 400, "auto-sync currently set to main"},
		{s.operator, "POST " + apps + "/search/sync", `{"revisions":["other"],"sourcePositions":[2]}`, 400, otherRevision},
		{s.operator, "POST " + apps + "/search/sync", `{"revisions":["other"],"sourcePositions":[0]}`, 500, "out of range"},
		{s.operator, "POST " + apps + "/storefront/rollback", `{"id":0}`, 400, "auto-sync is enabled"},
		{s.operator, "POST " + apps + "/payments/rollback", `{"id":9999}`, 400, "does not have deployment with id 9999"},
		{s.operator, "DELETE " + apps + "/broken/operation", "", 400, "No operation is in progress"},
		{
			s.operator, "GET " + apps + "/storefront/resource?kind=Pod&version=v1&namespace=shop&resourceName=gone",
			"", 400, "not found as part of application",
		},
		{s.operator, "GET " + apps + "/storefront/events?resourceName=gone&resourceUID=1", "", 400, "not found as part of application"},
		{
			s.viewer, "POST " + apps + "/storefront/resource/actions/v2",
			`{"name":"storefront","group":"apps","version":"v1","kind":"Deployment","namespace":"shop","resourceName":"storefront","action":"restart"}`,
			403, "permission denied",
		},
	} {
		method, path, _ := strings.Cut(c.call, " ")
		if status, body := s.send(s.request(c.token, method, path, c.body)); status != c.status || !strings.Contains(body, c.words) {
			t.Errorf("%s %s: got %d %.200s, want %d with %s", c.call, c.body, status, body, c.status, c.words)
		}
	}
	request := s.request(s.operator, http.MethodDelete, apps+"/broken/operation", "")
	request.Header.Del("Content-Type")
	if status, _ := s.send(request); status != http.StatusUnsupportedMediaType {
		t.Errorf("a write without a content type: %d", status)
	}
}

func TestAwkwardApplications(t *testing.T) {
	s := connect(t)
	items := s.get(apps).at("items")
	for name, want := range map[string]map[string]string{
		"broken": {
			"status.health.status": "Healthy", "status.sync.status": "Unknown",
			"status.conditions.0.type": "ComparisonError", "status.conditions.0.message": "~app path does not exist",
		},
		"lost":       {"status.health.status": "Unknown", "status.conditions.0.message": "there are no clusters with this name: no-such-cluster"},
		"sourceless": {"spec.source": "null", "status.conditions.0.type": "InvalidSpecError"},
		"search": {
			"spec.source": "null", "spec.sources.1.path": "indexer", "status.sync.revision": "null",
			"status.history.0.source.repoURL": "", "status.history.0.sources.1.path": "indexer",
		},
		"cache":    {"spec.source.targetRevision": "1.2.*", "status.sync.revision": "1.2.3", "status.sourceType": "Helm"},
		"unsynced": {"spec.syncPolicy.automated.enabled": "false", "status.health.status": "Missing", "status.operationState": "null"},
		"ledger": {
			"status.operationState.phase": "Failed", "status.history": "null",
			"status.operationState.syncResult.resources": `~"hookPhase":"Failed","hookType":"PreSync"`,
		},
		"payments": {"status.history.0.id": "0", "status.sync.status": "OutOfSync", "status.resources.1.health": "null"},
		"paused":   {"status.health.status": "Suspended"},
		"roles":    {"spec.destination.namespace": "null"},
		"child":    {"metadata.annotations": "~parent:argoproj.io/Application:argocd/child"},

		"base-apps-staging": {"metadata.ownerReferences.0.kind": "ApplicationSet", "status.history.0.initiatedBy.automated": "true"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, items.where("metadata.name", name), want) })
	}
	first := items.where("metadata.name", "payments").at("status.history.0.revision").String()
	expect(t, s.get(apps+"/payments/revisions/"+first+"/metadata"), map[string]string{"message": "Add the services", "author": "~@"})
	expect(t, s.get(apps+"?name=payments&fields=items.metadata.name,items.metadata.uid,items.status.history"),
		map[string]string{"items": `[{"metadata":{"name":"payments"}}]`})
}

func TestWatch(t *testing.T) {
	s := connect(t)
	for _, sse := range []bool{false, true} {
		expect(t, s.stream("/api/v1/stream/applications?name=payments", sse)(),
			map[string]string{"type": "ADDED", "application.metadata.name": "payments"})
	}
	ctx, cancel := context.WithTimeout(s.ctx, 300*time.Millisecond)
	defer cancel()
	response, err := s.client.Do(s.request(s.nobody, http.MethodGet, "/api/v1/stream/applications", "").WithContext(ctx))
	if err == nil {
		response.Body.Close()
	}
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a watch with no events sent its headers: %v", err)
	}
}
