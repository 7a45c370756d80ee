package fleet_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/server/servertest"
)

const (
	changesASecond = 200
	// busyRefetchPause is how often the console fetches its page again while the fleet keeps changing.
	busyRefetchPause = 2 * time.Second
	// A change deploys a revision that spells the time at which it was made.
	stampPrefix = "c0ffeec0ffeec0ffeec0ffee"
)

var stampMark = []byte(`"targetVersion":"` + stampPrefix)

// churn changes applications at a steady rate, until ctx ends, and gives how many.
func churn(ctx context.Context, argo *servertest.Argo, applications, perSecond int) (changes int) {
	for start := time.Now(); ctx.Err() == nil; changes++ {
		due := start.Add(time.Duration(changes) * time.Second / time.Duration(perSecond))
		time.Sleep(time.Until(due))
		argo.Update(sim.CrowdName(changes%applications), func(app *sim.Application) {
			app.Status.Sync.Status, app.Status.Sync.Revision = fleet.Synced, fmt.Sprintf("%s%016x", stampPrefix, time.Now().UnixMicro())
			app.Status.Health.Status = []string{fleet.Progressing, fleet.Healthy}[changes/applications%2]
		})
	}
	return changes
}

// view does what a tab with the table of services does, and gives how late each change reached it.
func (p *process) view(ctx context.Context, viewer *client.Client, phase time.Duration, ready func()) (delays []time.Duration) {
	var refetching sync.WaitGroup
	defer refetching.Wait()
	refetching.Go(func() {
		for pause := phase; ; pause = busyRefetchPause {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
			for _, path := range []string{"/services?limit=120", "/services/facets", "/instances"} {
				body, err := viewer.Open(ctx, http.MethodGet, path, nil, nil)
				if err == nil {
					_, _ = io.Copy(io.Discard, body)
					body.Close()
				} else if ctx.Err() == nil {
					p.b.Error(err)
				}
			}
		}
	})
	err := viewer.Events(ctx, "/stream", nil, func(_ string, data []byte) error {
		ready()
		for now := time.Now(); ; {
			_, rest, found := bytes.Cut(data, stampMark)
			if !found {
				return nil
			}
			made, err := strconv.ParseInt(string(rest[:16]), 16, 64)
			if err != nil {
				return err
			}
			data, delays = rest, append(delays, now.Sub(time.UnixMicro(made)))
		}
	})
	if ready(); ctx.Err() == nil {
		p.b.Errorf("a stream ended: %v", err)
	}
	return delays
}

// viewer has a token of their own, since each person's streams are limited.
func (p *process) viewer(n int) *client.Client {
	token := bytes.TrimSpace(p.cli("token", "create", fmt.Sprint("viewer-", n), "--role", "viewer"))
	viewer, err := client.New(p.URL, string(token))
	check(p.b, err)
	return viewer
}

// watch opens so many tabs, and gives a function that closes them and gives all their delays.
func (p *process) watch(viewers int) (stop func() []time.Duration) {
	ctx, cancel := context.WithCancel(p.b.Context())
	var connected, watching sync.WaitGroup
	delays := make([][]time.Duration, viewers)
	for n := range viewers {
		viewer := p.viewer(n)
		connected.Add(1)
		watching.Go(func() {
			delays[n] = p.view(ctx, viewer, busyRefetchPause*time.Duration(n)/time.Duration(viewers), sync.OnceFunc(connected.Done))
		})
	}
	connected.Wait()
	return func() []time.Duration {
		cancel()
		watching.Wait()
		return slices.Sorted(slices.Values(slices.Concat(delays...)))
	}
}

// BenchmarkViewers changes 200 of 10,000 applications a second, before one viewer and before 200. With the
// wait for the last change that takes 30 s, which is two of the server's own rounds of looking into troubled services.
func BenchmarkViewers(b *testing.B) {
	const applications, span = 10_000, 28 * time.Second
	for _, viewers := range []int{1, 200} {
		b.Run(fmt.Sprint(viewers), func(b *testing.B) {
			argo, simulator := simulated(b, applications)
			server := startServer(b, b.TempDir())
			server.add("crowd", argo)
			server.awaitImports()
			stop := server.watch(viewers)
			requests, processor := simulator.Requests("*"), server.cpuSeconds()
			ctx, cancel := context.WithTimeout(b.Context(), span)
			defer cancel()
			changes := churn(ctx, simulator, applications, changesASecond)
			b.ReportMetric((server.cpuSeconds()-processor)/span.Seconds(), "cores")
			time.Sleep(2 * time.Second)
			b.ReportMetric(float64(simulator.Requests("*")-requests), "argocd-requests")
			delays := stop()
			if len(delays) < changes*viewers {
				b.Fatalf("%d of %d changes arrived", len(delays), changes*viewers)
			}
			b.ReportMetric(float64(changes)/span.Seconds(), "changes/s")
			b.ReportMetric(delays[len(delays)/2].Seconds()*1000, "p50-ms")
			b.ReportMetric(delays[len(delays)*99/100].Seconds()*1000, "p99-ms")
			b.ReportMetric(server.peakMegabytes(), "peak-MB")
		})
	}
}
