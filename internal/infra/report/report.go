// Package report tells an Argosy server of a reconciliation while it runs. The server can neither
// fail the run nor hold it up: each report holds all so far, so one that is lost is made up for by
// the next.
package report

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/infra/event"
	"argosy.example/argosy/internal/infra/reconcile"
	"argosy.example/argosy/internal/lib/loop"
)

const (
	sendEvery = 500 * time.Millisecond
	// heartbeat shows the server that a quiet step is still alive.
	heartbeat   = 20 * time.Second
	sendTimeout = 10 * time.Second
	// lastWait is all that a server which hangs can add to a run.
	lastWait = 4 * time.Second
)

// Reporter collects each cluster's progress from a run's events, and sends what has changed. It is safe for concurrent use.
type Reporter struct {
	server  *client.Client
	id      string
	stop    context.CancelFunc
	stopped chan struct{}

	mu       sync.Mutex
	clusters map[string]*progress
}

// Start begins to report. Close must follow.
func Start(ctx context.Context, server *client.Client) *Reporter {
	r := &Reporter{server: server, id: rand.Text(), stopped: make(chan struct{}), clusters: map[string]*progress{}}
	ctx, r.stop = context.WithCancel(ctx)
	go func() {
		defer close(r.stopped)
		for loop.Sleep(ctx, sendEvery) {
			_ = r.send(ctx) // Close tells if it never mends
		}
	}()
	return r
}

func (r *Reporter) change(cluster string, apply func(*progress)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.clusters[cluster] == nil {
		r.clusters[cluster] = new(progress)
	}
	apply(r.clusters[cluster])
	r.clusters[cluster].version++
}

// Observe takes the run's events.
func (r *Reporter) Observe(e event.Event) {
	if e.Cluster != "" {
		r.change(e.Cluster, func(p *progress) { p.observe(e) })
	}
}

// Describe takes what the run knows of a cluster.
func (r *Reporter) Describe(d reconcile.Description) {
	r.change(d.Name, func(p *progress) { p.description = d })
}

// Close sends what is left, even for a run that was interrupted, and says what did not arrive.
func (r *Reporter) Close() error {
	r.stop()
	<-r.stopped
	ctx, cancel := context.WithTimeout(context.Background(), lastWait)
	defer cancel()
	defer r.server.HTTP.CloseIdleConnections()
	return r.send(ctx)
}

func (r *Reporter) send(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	var sending sync.WaitGroup
	var failure error
	slots := make(chan struct{}, 4)
	r.mu.Lock()
	for name, p := range r.clusters {
		due := p.version != p.sent || (p.timeline.FinishedAt.IsZero() && time.Since(p.sentAt) > heartbeat)
		if !due || !p.isWorthReporting() {
			continue
		}
		body, version := p.report(), p.version
		sending.Go(func() {
			slots <- struct{}{}
			err := r.server.ReportCluster(ctx, name, r.id, body)
			<-slots
			r.mu.Lock()
			defer r.mu.Unlock()
			if unreachable, ok := errors.AsType[*client.UnreachableError](err); ok {
				failure = fmt.Errorf("it cannot be reached: %w", unreachable.Cause)
			} else if err != nil {
				failure = err
			} else {
				p.sent, p.sentAt = version, time.Now()
			}
		})
	}
	r.mu.Unlock()
	sending.Wait()
	return failure
}
