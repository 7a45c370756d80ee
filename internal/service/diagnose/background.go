package diagnose

import (
	"context"
	"errors"
	"sync"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
	"argosy.example/argosy/internal/lib/loop"
)

// Run keeps problems, stores failed hooks' logs with their runs, and ends the acknowledgements of services
// that have recovered, until ctx ends. One replica runs it.
func (d *Diagnoser) Run(ctx context.Context) {
	w := &watcher{
		Diagnoser: d, requests: make(chan struct{}, 4),
		recorders: map[int64]*hookLogRecorder{}, healthySince: map[int64]time.Time{},
	}
	defer w.running.Wait()
	w.running.Go(func() { loop.Every(ctx, "delete old hook logs", time.Hour, d.store.DeleteOrphanedHookLogs) })
	w.running.Go(func() { loop.Every(ctx, "end acknowledgements", d.Recovery/4, w.endAcknowledgements) })
	changed := make(chan struct{}, 1)
	w.running.Go(func() { d.watchProblems(ctx, changed) })
	changes := d.index.Subscribe(ctx)
	w.apply(ctx, index.Change{Everything: true})
	for {
		select {
		case <-ctx.Done():
			return
		case <-changes.Ready:
			w.apply(ctx, changes.Take())
			loop.Signal(changed)
		}
	}
}

// A watcher follows the index for hooks' logs and for recoveries.
type watcher struct {
	*Diagnoser
	requests  chan struct{}
	recorders map[int64]*hookLogRecorder // the latest of each service
	running   sync.WaitGroup

	mu           sync.Mutex
	healthySince map[int64]time.Time // of acknowledged services that are healthy
}

func (w *watcher) apply(ctx context.Context, change index.Change) {
	var services []*fleet.Service
	if change.Everything {
		services = w.index.Select(fleet.Everything, &fleet.Filter{})
	}
	for _, service := range change.Services {
		services = append(services, service.After)
	}
	for _, service := range services {
		w.trackRecovery(service)
		w.recordHookLogs(ctx, service)
	}
}

func (w *watcher) trackRecovery(s *fleet.Service) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if s.Acknowledgement == nil || s.Problem != nil || s.Recorded != nil || s.Health != fleet.Healthy || s.Status == fleet.Running {
		delete(w.healthySince, s.ID)
	} else if w.healthySince[s.ID].IsZero() {
		w.healthySince[s.ID] = time.Now()
	}
}

func (w *watcher) endAcknowledgements(ctx context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	var failures []error
	for id, since := range w.healthySince {
		if time.Since(since) >= w.Recovery {
			failures = append(failures, w.Withdraw(ctx, &fleet.Service{ID: id}))
		}
	}
	return errors.Join(failures...)
}

func (w *watcher) recordHookLogs(ctx context.Context, s *fleet.Service) {
	last := s.LastOperation
	if recorder := w.recorders[s.ID]; recorder != nil {
		loop.Signal(recorder.changed)
		if !s.Gone && last != nil && last.Number == recorder.run {
			return
		}
		delete(w.recorders, s.ID)
	}
	if _, waiting := awaitedHook(s); s.Gone || last == nil || (last.Status != fleet.Failed && !waiting) {
		return
	}
	recorder := &hookLogRecorder{
		Diagnoser: w.Diagnoser, service: s.ID, run: last.Number,
		requests: w.requests, changed: make(chan struct{}, 1), lines: map[string][]string{},
	}
	w.recorders[s.ID] = recorder
	if stored, _ := w.store.HookLogs(ctx, s.ID, last.Number); stored == nil || last.Status != fleet.Failed {
		w.running.Go(func() { recorder.follow(ctx) })
	}
}
