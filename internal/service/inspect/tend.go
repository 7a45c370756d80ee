package inspect

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
)

// A tender does what must happen whether or not anyone is looking.
type tender struct {
	*Inspector
	requests chan struct{}
	keepers  map[int64]*hookKeeper // the latest of each service
	// recovering has the acknowledged services that are healthy, and since when.
	recovering map[int64]time.Time
	running    sync.WaitGroup
}

// Run keeps failed hooks' logs with their runs, and ends the acknowledgements of services that have
// recovered, until ctx ends. One replica runs it.
func (i *Inspector) Run(ctx context.Context) {
	t := &tender{Inspector: i, requests: make(chan struct{}, 4), keepers: map[int64]*hookKeeper{}, recovering: map[int64]time.Time{}}
	defer t.running.Wait()
	changes := i.index.Subscribe(ctx)
	hourly := time.NewTicker(time.Hour)
	defer hourly.Stop()
	recovery := time.NewTicker(i.Recovery / 4)
	defer recovery.Stop()
	for change := (index.Change{Everything: true}); ; {
		if change.Everything {
			for _, service := range i.index.Select(fleet.Everything, &fleet.Filter{}) {
				t.tend(ctx, service)
			}
		}
		for _, service := range change.Services {
			t.tend(ctx, service.After)
		}
		select {
		case <-ctx.Done():
			return
		case <-changes.Ready:
			change = changes.Take()
		case <-recovery.C:
			change = index.Change{}
			t.endAcknowledgements(ctx)
		case <-hourly.C:
			change = index.Change{}
			report(ctx, i.store.DeleteOrphanedHookLogs(ctx))
		}
	}
}

func report(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		slog.Error("Could not tidy hook logs or acknowledgements", "error", err)
	}
}

func (t *tender) endAcknowledgements(ctx context.Context) {
	for id, since := range t.recovering {
		if time.Since(since) >= t.Recovery {
			report(ctx, t.Withdraw(ctx, &fleet.Service{ID: id}))
		}
	}
}

func (t *tender) tend(ctx context.Context, s *fleet.Service) {
	if s.Acknowledgement == nil || s.Problem != nil || s.Health != fleet.Healthy || s.Status == fleet.Running {
		delete(t.recovering, s.ID)
	} else if t.recovering[s.ID].IsZero() {
		t.recovering[s.ID] = time.Now()
	}
	keeper, last := t.keepers[s.ID], s.LastOperation
	if keeper != nil {
		signal(keeper.changed)
		if !s.Gone && last != nil && last.Number == keeper.run {
			return
		}
		delete(t.keepers, s.ID)
	}
	if _, waiting := awaitedHook(s); s.Gone || last == nil || (last.Status != fleet.Failed && !waiting) {
		return
	}
	keeper = &hookKeeper{Inspector: t.Inspector, service: s.ID, run: last.Number, requests: t.requests, changed: make(chan struct{}, 1), lines: map[string][]string{}}
	t.keepers[s.ID] = keeper
	if kept, _ := t.store.HookLogs(ctx, s.ID, last.Number); kept == nil || last.Status != fleet.Failed {
		t.running.Go(func() { keeper.follow(ctx) })
	}
}
