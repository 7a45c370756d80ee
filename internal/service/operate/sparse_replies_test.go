package operate_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
)

// sparseArgo has one application and no watch, keeps no infos, and its clock stands still.
type sparseArgo struct {
	mu        sync.Mutex
	revisions []string
	// beforeReply runs once an operation has ended and before its request is answered.
	beforeReply func()
}

func (s *sparseArgo) application() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var history []string
	for id, revision := range s.revisions {
		history = append(history, fmt.Sprintf(`{"id":%d,"revision":%q,"deployedAt":"2024-01-01T0%[1]d:00:05Z"}`, id, revision))
	}
	last := len(s.revisions) - 1
	// Every real server sends a resourceVersion, and only that orders readings which cross.
	return fmt.Sprintf(`{"metadata":{"name":"web","resourceVersion":"1%[2]d"},"spec":{"source":{"repoURL":"https://git.example/acme/web"}},"status":{
		"health":{"status":"Healthy"},"sync":{"status":"Synced"},"reconciledAt":"2024-01-02T00:00:00Z","history":[%[1]s],"operationState":{
		"phase":"Succeeded","message":"done","startedAt":"2024-01-01T0%d:00:00Z","finishedAt":"2024-01-01T0%[2]d:00:05Z","syncResult":{"revision":%q}}}}`,
		strings.Join(history, ","), last, s.revisions[last])
}

func (s *sparseArgo) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch path := strings.TrimPrefix(r.URL.Path, "/api/v1/applications"); path {
	case "/api/version":
		_, _ = io.WriteString(w, `{"Version":"v2.0.0"}`)
	case "":
		_, _ = io.WriteString(w, `{"items":[`+s.application()+`]}`)
	case "/web/sync", "/web/rollback":
		s.mu.Lock()
		s.revisions = append(s.revisions, map[string]string{"/web/sync": "v2", "/web/rollback": "v1"}[path])
		s.mu.Unlock()
		s.beforeReply()
		fallthrough
	case "/web":
		_, _ = io.WriteString(w, s.application())
	default:
		http.NotFound(w, r)
	}
}

func TestAnActionFindsItsRunOnAServerThatKeepsNoMarkOfIt(t *testing.T) {
	for name, runComesFirst := range map[string]bool{"reply first": false, "run first": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rig{Argosy: Start(t), t: t}
			argo := httptest.NewServer(&sparseArgo{revisions: []string{"v1"}, beforeReply: func() {
				if runComesFirst {
					r.Refresh("eu")
				}
			}})
			t.Cleanup(argo.Close)
			if err := r.Add("eu", argo.URL, "token"); err != nil {
				t.Fatal(err)
			}
			r.AwaitInstance("eu", fleet.Connected)
			for _, kind := range []string{"sync", "rollback"} {
				if progress := r.finish("web", kind, body{"confirm": true}); progress.State != fleet.VerdictSucceeded {
					t.Fatalf("%s: %+v", kind, progress)
				}
			}
			if got := r.history("web"); got != "3:rollback:success:admin 2:sync:success:admin 1:sync:success:" {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestARollbackAfterALateFailureGoesToTheLastGoodRun(t *testing.T) {
	for sync, want := range map[string]string{`"Synced"`: "v2", `"OutOfSync"`: "v1"} {
		app := `{"metadata":{"name":"web"},"spec":{"source":{"repoURL":"https://git.example/acme/web"}},"status":{
			"sync":{"status":` + sync + `,"revision":"v3"},"history":[
			{"id":0,"revision":"v1","deployedAt":"2024-01-01T00:00:00Z"},{"id":1,"revision":"v2","deployedAt":"2024-01-02T00:00:00Z"}],
			"operationState":{"phase":"Failed","startedAt":"2024-01-03T00:00:00Z","syncResult":{"revision":"v3"}}}}`
		replies := map[string]string{"/api/version": `{"Version":"v3"}`, "/api/v1/applications": `{"items":[` + app + `]}`, "/api/v1/applications/web": app}
		argo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if replies[r.URL.Path] == "" {
				w.WriteHeader(http.StatusNotFound)
			}
			_, _ = io.WriteString(w, replies[r.URL.Path])
		}))
		t.Cleanup(argo.Close)
		argosy := Start(t)
		if err := argosy.Add("eu", argo.URL, "token"); err != nil {
			t.Fatal(err)
		}
		argosy.AwaitInstance("eu", fleet.Connected)
		if plan := Get[api.RollbackPlan](argosy, argosy.Path("web")+"/rollback-plan"); plan.Run.Revision != want {
			t.Errorf("%s at v3: back to %s, want %s", sync, plan.Run.Revision, want)
		}
	}
}
