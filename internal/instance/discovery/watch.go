package discovery

import (
	"context"
	"time"

	"argosy.example/argosy/internal/argocd"
	"argosy.example/argosy/internal/fleet"
)

const (
	firstWatchRetry = 200 * time.Millisecond
	lastWatchRetry  = 10 * time.Second
)

// watchNews is what the watch tells the follower.
type watchNews int

const (
	watchAlive     watchNews = iota // a stream has brought its first line
	watchBroke                      // a stream that was alive has ended
	watchFailed                     // a stream has ended with nothing
	newDestination                  // an event names a destination that none has before
)

// watch keeps a stream open until ctx ends.
func (f *follower) watch(ctx context.Context, news chan<- watchNews) {
	tell := func(n watchNews) {
		select {
		case news <- n:
		case <-ctx.Done():
		}
	}
	destinations := map[fleet.Destination]bool{}
	for delay := firstWatchRetry; ; delay = min(2*delay, lastWatchRetry) {
		alive := false
		stream, drop := context.WithCancel(ctx)
		f.dropWatch.Store(&drop)
		// Why it ended does not matter: the list that follows tells how the instance stands.
		_ = f.client.Watch(stream, func() {
			if !alive {
				alive = true
				tell(watchAlive)
			}
		}, func(event argocd.Event) error {
			destination := event.Application.Summary.Destination
			if destination.Namespace = ""; !destinations[destination] {
				destinations[destination] = true
				if found := f.index.Identify(f.instance.Name, destination); found.Name == "" || found.Server == "" {
					tell(newDestination)
				}
			}
			arrived := time.Now()
			return f.submit(ctx, step{apply: func(l *stateTracker, _ time.Time) { l.watched(event.Application, event.Deleted, arrived) }})
		})
		drop()
		if alive {
			delay = firstWatchRetry
			tell(watchBroke)
		} else {
			tell(watchFailed)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(delay):
		case <-f.rewatch:
		}
	}
}
