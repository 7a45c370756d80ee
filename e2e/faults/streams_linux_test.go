package faults

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/cli"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
	"argosy.example/argosy/internal/store/storetest"
)

// background runs a command line, whose output can be read while it runs.
func background(ctx context.Context, server, token string, args ...string) (output func() string, status chan int) {
	out, env := new(process), map[string]string{"ARGOSY_URL": server, "ARGOSY_TOKEN": token}
	app := &cli.App{In: strings.NewReader(""), Out: out, Err: out, Getenv: func(name string) string { return env[name] }}
	status = make(chan int, 1)
	go func() { status <- app.Run(ctx, args) }()
	return func() string {
		out.mu.Lock()
		defer out.mu.Unlock()
		return out.log.String()
	}, status
}

func TestAWaitOutlastsARestartOfPostgreSQLWithAnyToken(t *testing.T) {
	t.Parallel()
	postgres := storetest.OwnPostgres(t)
	server := replica(t, postgres.URL("postgres"))
	argo := server.connect()
	token, _ := server.cli("token", "create", "pipeline", "--role", "operator")
	argo.Release("web", "2.0.0")
	resume := argo.Hold()
	output, status := background(t.Context(), server.URL, strings.Fields(token)[0], "sync", "web", "--yes", "--wait", "--settle", "1s")
	Eventually(t, "the wait to begin", func() (string, bool) { return output(), strings.Contains(output(), "Waiting") })

	check(t, postgres.Crash())
	Eventually(t, "the wait to notice", func() (string, bool) { return output(), strings.Contains(output(), "database") })
	check(t, postgres.Start())
	resume()
	if got := <-status; got != 0 {
		t.Errorf("exit status %d:\n%s", got, output())
	}
}

func TestFollowingTheAuditLogOutlastsAnEventCutInHalf(t *testing.T) {
	t.Parallel()
	var connections atomic.Int32
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if connections.Add(1) == 1 {
			fmt.Fprint(w, "event: entry\ndata: {\"id\":1,\"actor\":\"first\"}\n\nevent: entry\ndata: {\"id\":2,\"act")
		} else if r.URL.Query().Get("afterId") == "1" {
			fmt.Fprint(w, "event: entry\ndata: {\"id\":2,\"actor\":\"second\"}\n\n")
		}
	}))
	defer web.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	output, status := background(ctx, web.URL, "any", "audit", "--follow", "-o", "json")
	Eventually(t, "both entries", func() (string, bool) { return output(), strings.Contains(output(), "second") || len(status) > 0 })
	interrupt()
	if got, want := <-status, "{\"id\":1,\"actor\":\"first\"}\n{\"id\":2,\"actor\":\"second\"}\n"; got != 0 || output() != want {
		t.Errorf("exit status %d:\n%s", got, output())
	}
}

func TestALogDownloadThatAShutdownCutsDoesNotLookWhole(t *testing.T) {
	t.Parallel()
	server := newProcess(t, "--data-dir", t.TempDir()).start()
	argo := server.connect()
	const total = 20_000
	lines := make([]string, total)
	for i := range lines {
		lines[i] = fmt.Sprint("line ", i, " ", strings.Repeat("x", 1000)) // more than the sockets hold
	}
	argo.Log("web", argo.Pods("web")[0], lines...)
	body, err := server.Open(t.Context(), http.MethodGet, "/services/eu/argocd/web/logs", url.Values{"format": {"text"}}, nil)
	check(t, err)
	defer body.Close()
	download := bufio.NewReader(body)
	_, err = download.Peek(1)
	check(t, err)

	server.signal(syscall.SIGTERM)
	Eventually(t, "the port to close", func() (any, bool) {
		err := server.Do(t.Context(), http.MethodGet, "/session", nil, nil, nil)
		return err, err != nil
	})
	got, err := io.ReadAll(download)
	if count := bytes.Count(got, []byte("line ")); count >= total || err == nil {
		t.Errorf("%d of %d lines came, and then: %v", count, total, err)
	}
}

func TestABatchsPausesAreOnTheTimeline(t *testing.T) {
	t.Parallel()
	server := newProcess(t, "--data-dir", t.TempDir()).start()
	argo := server.connect()
	argo.Update("web", func(app *sim.Application) { app.Spec.SyncPolicy = &sim.SyncPolicy{Automated: &sim.Automated{}} })
	Eventually(t, "auto-sync", func() (any, bool) { return nil, get[fleet.Service](server, "/services/eu/argocd/web").AutoSync })
	if out, status := server.cli("pause", "--all", "--yes", "--reason", "freeze"); status != 0 {
		t.Fatal(out)
	}
	if out, _ := server.cli("timeline", "web", "--kind", "action"); !strings.Contains(out, "Auto-sync was paused. In batch") || !strings.Contains(out, "freeze") {
		t.Errorf("the timeline:\n%s", out)
	}
}
