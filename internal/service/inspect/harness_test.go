package inspect_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/api/handler"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/auth"
	"argosy.example/argosy/internal/cli"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/history/events"
	"argosy.example/argosy/internal/index"
	"argosy.example/argosy/internal/instance/discovery"
	"argosy.example/argosy/internal/instance/registry"
	"argosy.example/argosy/internal/service/inspect"
	"argosy.example/argosy/internal/store"
)

const adminToken = "the-admin-token-of-a-test"

// A rig is Argosy's parts around a simulated Argo CD, with an inspector whose times a test may set.
type rig struct {
	*testing.T
	argo      *sim.Server
	argoURL   string
	web       *httptest.Server
	client    *client.Client
	inspector *inspect.Inspector
	index     *index.Index
}

func start(t *testing.T, options sim.Options, tune ...func(*inspect.Inspector)) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{T: t, argo: sim.New(options)}
	argoWeb := httptest.NewServer(r.argo)
	t.Cleanup(argoWeb.Close)
	t.Cleanup(r.argo.Close)
	r.argoURL = argoWeb.URL

	s, err := store.Open(t.Context(), store.Options{Dir: t.TempDir(), Key: make([]byte, store.KeySize)})
	r.must(err)
	t.Cleanup(func() { _ = s.Close() })
	r.index, err = index.Open(t.Context(), s)
	r.must(err)
	manager := registry.New(s, r.index)
	r.inspector = inspect.New(s, r.index, manager)
	r.inspector.Fresh, r.inspector.Recovery = 20*time.Millisecond, 200*time.Millisecond
	for _, change := range tune {
		change(r.inspector)
	}
	var background sync.WaitGroup
	t.Cleanup(background.Wait)
	background.Go(func() { discovery.New(s, r.index, manager).Run(t.Context()) })
	background.Go(func() { r.inspector.Run(t.Context()) })
	r.web = httptest.NewServer(handler.New(handler.Deps{Store: s, Index: r.index, Registry: manager, Auth: auth.New(s, adminToken), Inspect: r.inspector, Observer: events.New(s, r.index),
		Policy: handler.Policy{MaxStreams: handler.DefaultMaxStreams}}))
	t.Cleanup(r.web.Close)
	r.client, err = client.New(r.web.URL, adminToken)
	r.must(err)
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) eventually(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("never saw %s", what)
		}
	}
}

// connect adds the simulator as the instance "main", and waits until it is listed and watched.
func (r *rig) connect(account string, flags ...string) {
	r.Helper()
	if status, output := r.runWith(r.Context(), strings.NewReader(r.argo.Token(account)), append([]string{"instance", "add", "main", "--url", r.argoURL, "--token-file", "-"}, flags...)...); status != 0 {
		r.Fatal(output)
	}
	r.eventually("the import", func() bool {
		return len(r.index.Select(fleet.Everything, &fleet.Filter{})) == len(r.argo.Names()) && r.argo.Watches() > 0
	})
}

// add makes an application of the given shape.
func (r *rig) add(name string, workload sim.Workload) {
	app := sim.App(name)
	r.argo.Commit(sim.Commit{Source: *app.Spec.Source, Date: time.Now().Add(-time.Hour), Workload: workload})
	r.argo.Add(app)
}

func key(name string) fleet.ServiceKey {
	return fleet.ServiceKey{Instance: "main", AppNamespace: "argocd", Name: name}
}

func get[T any](r *rig, name, path string, query url.Values) T {
	r.Helper()
	out, err := client.Get[T](r.Context(), r.client, client.ServicePath(key(name))+path, query)
	r.must(err)
	return out
}

// transcript is output that may be read while it is written.
type transcript struct {
	mu sync.Mutex
	bytes.Buffer
}

func (t *transcript) add(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.Write(p)
}

func (t *transcript) text() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.String()
}

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(p []byte) (int, error) { return w(p) }

func (r *rig) app(in io.Reader, out *transcript) *cli.App {
	env := map[string]string{"ARGOSY_URL": r.web.URL, "ARGOSY_TOKEN": adminToken}
	return &cli.App{In: in, Out: writerFunc(out.add), Err: writerFunc(out.add), Getenv: func(name string) string { return env[name] }}
}

func (r *rig) runWith(ctx context.Context, in io.Reader, args ...string) (int, string) {
	var out transcript
	status := r.app(in, &out).Run(ctx, args)
	return status, out.text()
}

// expect runs a command line, and checks its status and what it prints. Words that start with ! must be absent.
func (r *rig) expect(line string, status int, words ...string) string {
	r.Helper()
	got, output := r.runWith(r.Context(), strings.NewReader(""), strings.Fields(line)...)
	if got != status {
		r.Errorf("%s: status %d, want %d\n%s", line, got, status, output)
	}
	for _, word := range words {
		if absent, negated := strings.CutPrefix(word, "!"); strings.Contains(output, absent) == negated {
			r.Errorf("%s: want %q in\n%s", line, word, output)
		}
	}
	return output
}

// follow runs a command line until the test ends.
func (r *rig) follow(line string) *transcript {
	out, done := new(transcript), make(chan struct{})
	go func() {
		defer close(done)
		r.app(strings.NewReader(""), out).Run(r.Context(), strings.Fields(line))
	}()
	r.Cleanup(func() { <-done })
	return out
}

func numbered(prefix string, from, to int) (lines []string) {
	for n := from; n < to; n++ {
		lines = append(lines, fmt.Sprintf("%s-%d", prefix, n))
	}
	return lines
}
