// Package inspect measures looking inside a service: a large tree, many viewers, and a fast log.
package inspect

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/server"
)

var web = fleet.ServiceKey{Instance: "main", AppNamespace: "argocd", Name: "web"}

type rig struct {
	*testing.B
	argo           *sim.Server
	argoURL, token string
	client         *client.Client
}

// start serves one application of the given shape through a real server.
func start(b *testing.B, workload sim.Workload) rig {
	slog.SetLogLoggerLevel(slog.LevelWarn)
	argo := sim.New(sim.Options{LogInterval: -1})
	app := sim.App(web.Name)
	argo.Commit(sim.Commit{Source: *app.Spec.Source, Workload: workload})
	argo.Add(app)
	listener := httptest.NewServer(argo)
	b.Cleanup(listener.Close)
	b.Cleanup(argo.Close)
	r := rig{B: b, argo: argo, argoURL: listener.URL, token: argo.Token(sim.Operator)}

	const adminToken = "the-admin-token-of-a-benchmark"
	s, err := server.Open(b.Context(), server.Options{Listen: "127.0.0.1:0", DataDir: b.TempDir(), LookupEnv: func(name string) (string, bool) {
		value, set := map[string]string{"ARGOSY_ADMIN_TOKEN": adminToken}[name]
		return value, set
	}})
	r.must(err)
	stopped := make(chan error)
	go func() { stopped <- s.Serve(b.Context()) }()
	b.Cleanup(func() { <-stopped })
	r.client, err = client.New(s.URL, adminToken)
	r.must(err)
	r.must(r.client.Do(b.Context(), http.MethodPost, "/instances", nil, map[string]string{"name": web.Instance, "url": r.argoURL, "token": r.token}, nil))
	for deadline := time.Now().Add(time.Minute); r.read("") != nil; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatal("the application was never imported")
		}
	}
	return r
}

func (r rig) must(err error) {
	if err != nil {
		r.Helper()
		r.Fatal(err)
	}
}

func (r rig) read(path string) error {
	body, err := r.client.Open(r.Context(), http.MethodGet, client.ServicePath(web)+path, nil, nil)
	if err != nil {
		return err
	}
	defer body.Close()
	_, err = io.Copy(io.Discard, body)
	return err
}

// direct times a reply from Argo CD itself.
func (r rig) direct(path string) time.Duration {
	began := time.Now()
	request, _ := http.NewRequestWithContext(r.Context(), http.MethodGet, r.argoURL+sim.ListPath+"/web"+path, nil)
	request.Header.Set("Authorization", "Bearer "+r.token)
	reply, err := http.DefaultClient.Do(request)
	r.must(err)
	defer reply.Body.Close()
	_, err = io.Copy(io.Discard, reply.Body)
	r.must(err)
	return time.Since(began)
}

// BenchmarkTree reads a tree that nobody has shared yet, and compares that with Argo CD's own replies.
func BenchmarkTree(b *testing.B) {
	for _, resources := range []int{15, 1500, 15_000} {
		b.Run(fmt.Sprint(resources, " resources"), func(b *testing.B) {
			r := start(b, sim.Workload{ConfigMaps: resources})
			const rounds = 3
			var through, direct time.Duration
			var allocated uint64
			requests := 0
			for range rounds {
				direct += r.direct("/resource-tree") + r.direct("")
				allocatedBefore, before, began := allocations(), r.argo.Requests("*/web*"), time.Now()
				r.must(r.read("/resources"))
				through, requests = through+time.Since(began), requests+r.argo.Requests("*/web*")-before
				allocated += allocations() - allocatedBefore
				time.Sleep(2100 * time.Millisecond) // until the answer is no longer shared
			}
			b.ReportMetric(float64(through.Nanoseconds())/rounds, "ns/op")
			b.ReportMetric(float64(allocated)/rounds, "B/op") // the simulator's too
			b.ReportMetric(through.Seconds()/direct.Seconds(), "x-argocd")
			b.ReportMetric(float64(requests)/rounds, "requests/op")
		})
	}
}

func allocations() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}

// BenchmarkViewers has people arrive one after another, follow the log, and poll as the console does.
func BenchmarkViewers(b *testing.B) {
	const visit, poll = 10 * time.Second, 2 * time.Second
	load := func(viewers int) float64 {
		r := start(b, sim.Workload{Replicas: 3})
		ctx, cancel := context.WithTimeout(b.Context(), visit)
		defer cancel()
		var people sync.WaitGroup
		for range viewers {
			people.Go(func() {
				_ = r.client.Logs(ctx, web, api.LogQuery{Follow: true, Tail: 1000}, func([]fleet.LogLine) error { return nil })
			})
			people.Go(func() {
				for ; ctx.Err() == nil; time.Sleep(poll) {
					for _, path := range []string{"/pods", "/resources", "/events"} {
						if err := r.read(path); err != nil {
							b.Error(err)
						}
					}
				}
			})
			time.Sleep(poll / 200)
		}
		<-ctx.Done()
		requests := r.argo.Requests("*/web*")
		people.Wait()
		return float64(requests)
	}
	one, many := load(1), load(200)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(one, "requests-of-1")
	b.ReportMetric(many, "requests-of-200")
	b.ReportMetric(many/one, "x-one-viewer")
}

func (r rig) fillLogs(lines int) {
	pods, text := r.argo.Pods(web.Name), "level=info msg=served "+strings.Repeat("x", 80)
	for i := range lines {
		r.argo.Log(web.Name, pods[i%len(pods)], text)
	}
}

// BenchmarkLogs merges 100,000 lines of four pods, from Argo CD to a client.
func BenchmarkLogs(b *testing.B) {
	const lines = 100_000
	r := start(b, sim.Workload{Replicas: 4})
	r.fillLogs(lines)
	read := 0
	for b.Loop() {
		r.must(r.client.Logs(b.Context(), web, api.LogQuery{}, func(batch []fleet.LogLine) error {
			read += len(batch)
			return nil
		}))
	}
	if read != lines*b.N {
		b.Fatalf("read %d lines", read)
	}
	b.ReportMetric(float64(read)/b.Elapsed().Seconds(), "lines/s")
}

// BenchmarkStalledReader opens a log of 50 MB and reads none of it. The heap includes the simulator's
// own copy of what it has yet to send.
func BenchmarkStalledReader(b *testing.B) {
	const lines, size = 5000, 10_000
	r := start(b, sim.Workload{})
	pod, text := r.argo.Pods(web.Name)[0], strings.Repeat("x", size)
	for range lines {
		r.argo.Log(web.Name, pod, text)
	}
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before := heap()
	body, err := r.client.Open(b.Context(), http.MethodGet, client.ServicePath(web)+"/logs", url.Values{"follow": {"true"}}, nil)
	r.must(err)
	defer body.Close()
	time.Sleep(2 * time.Second)
	held := heap() - before
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(held/1e6, "MB-held")
	b.ReportMetric(held/(lines*size), "x-log")
}
