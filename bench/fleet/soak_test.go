package fleet_test

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/server/servertest"
)

var soakFor = flag.Duration("soak", time.Minute, "how long BenchmarkSoak runs")

var gauges = map[string]string{"goroutines": "go_goroutines", "files": "process_open_fds"}

func (p *process) readGauges() map[string]float64 {
	request, err := http.NewRequestWithContext(p.b.Context(), http.MethodGet, p.URL+"/metrics", nil)
	check(p.b, err)
	request.Header.Set("Authorization", "Bearer "+p.Token)
	reply, err := p.HTTP.Do(request)
	check(p.b, err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	check(p.b, err)
	values := map[string]float64{"private-bytes": float64(privateBytes(p.pid))}
	for name, metric := range gauges {
		match := regexp.MustCompile(`(?m)^` + metric + ` (\S+)`).FindSubmatch(text)
		if match == nil {
			p.b.Skipf("this system does not tell %s", metric)
		}
		values[name], _ = strconv.ParseFloat(string(match[1]), 64)
	}
	return values
}

// visit is a second of someone's work: a sync, a look inside, a log and a stream that are then dropped.
func (p *process) visit(ctx context.Context, simulator *servertest.Argo, n int) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	key := fleet.ServiceKey{Instance: "crowd", AppNamespace: "argocd", Name: fmt.Sprint("busy-", n%busyServices)}
	simulator.Release(key.Name, fmt.Sprint("1.", n))
	simulator.Sync(key.Name, sim.Admin)
	if n%60 == 59 {
		simulator.DropWatches()
	}
	var reading sync.WaitGroup
	for _, path := range []string{"/stream", "/overview", "/runs", client.ServicePath(key) + "/pods", client.ServicePath(key) + "/logs?follow=true"} {
		reading.Go(func() {
			body, err := p.Open(ctx, http.MethodGet, path, nil, nil)
			if err == nil {
				_, _ = io.Copy(io.Discard, body)
				body.Close()
			} else if ctx.Err() == nil {
				p.b.Error(path, err)
			}
		})
	}
	reading.Wait()
	<-ctx.Done()
}

const busyServices = 20

// BenchmarkSoak keeps 2,000 applications changing and people coming and going. It gives the median
// of each gauge in the second quarter of the time, when caches have filled, and in the last.
func BenchmarkSoak(b *testing.B) {
	const applications = 2000
	argo, simulator := simulated(b, applications)
	for n := range busyServices {
		simulator.Add(sim.App(fmt.Sprint("busy-", n)))
	}
	server := startServer(b, b.TempDir())
	server.add("crowd", argo)
	server.awaitImports()
	defer server.watch(3)()
	ctx, cancel := context.WithTimeout(b.Context(), *soakFor)
	defer cancel()
	changes := make(chan int)
	go func() { changes <- churn(ctx, simulator, applications, 10) }()
	samples := map[string][]float64{}
	for n := 0; ctx.Err() == nil; n++ {
		if server.visit(ctx, simulator, n); n%5 == 0 {
			for name, value := range server.readGauges() {
				samples[name] = append(samples[name], value)
			}
		}
	}
	b.ReportMetric(float64(<-changes), "changes")
	for name, values := range samples {
		quarter := len(values) / 4
		b.ReportMetric(middle(values[quarter:2*quarter]), name+"-early")
		b.ReportMetric(middle(values[3*quarter:]), name+"-late")
	}
}
