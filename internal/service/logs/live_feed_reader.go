package logs

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/loop"
	"argosy.example/argosy/internal/service/inspect"
)

// A feedReader is one viewer's place in a feed.
type feedReader struct {
	feed  *feed
	wake  chan struct{} // shared by the readers of one viewer
	since time.Time

	// These belong to the feed's lock.
	next int
	held time.Duration // how long it has kept the feed waiting since it last caught up
}

// feeds are the open feeds of all services.
type feeds struct {
	mu   sync.Mutex
	open map[string][]*feed
}

// join gives a reader of a feed that already has all that the request wants, or else of a new one.
func (fs *feeds) join(key string, source inspect.Workloads, request fleet.LogRequest, wake chan struct{}) (r *feedReader, leave func()) {
	key += fmt.Sprint(" ", request.Pod.ID(), " ", request.Container, " ", request.Follow, " ", request.Previous)
	r = &feedReader{wake: wake, since: request.Since}
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if !slices.ContainsFunc(fs.open[key], func(f *feed) bool { return f.admit(r, request) }) {
		ctx, stop := context.WithCancel(context.Background())
		r.feed = &feed{request: request, stop: stop, opened: time.Now(), room: make(chan struct{}, 1), readers: map[*feedReader]bool{r: true}}
		if fs.open == nil {
			fs.open = map[string][]*feed{}
		}
		fs.open[key] = append(fs.open[key], r.feed)
		go r.feed.run(ctx, source)
	}
	return r, func() {
		fs.mu.Lock()
		defer fs.mu.Unlock()
		if r.feed.release(r) {
			r.feed.stop()
			fs.open[key] = slices.DeleteFunc(fs.open[key], func(f *feed) bool { return f == r.feed })
			if len(fs.open[key]) == 0 {
				delete(fs.open, key)
			}
		}
	}
}

func (f *feed) admit(r *feedReader, wish fleet.LogRequest) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	sameStart := wish.Tail == f.request.Tail && !wish.Since.Before(f.request.Since)
	hasTail := wish.Tail > 0 && len(f.lines) >= wish.Tail
	hasSince := wish.Tail == 0 && len(f.lines) > 0 && !f.lines[0].Notice && f.lines[0].Time.Before(wish.Since)
	if covers := hasSince || (sameStart && (f.first == 0 || hasTail)); !covers || f.done || f.closing {
		return false
	}
	r.feed, r.next, f.readers[r] = f, f.first, true
	if hasTail {
		r.next += len(f.lines) - wish.Tail
	}
	return true
}

// release reports whether that was the last reader.
func (f *feed) release(r *feedReader) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.readers, r)
	loop.Signal(f.room)
	return len(f.readers) == 0
}

// feedState is how a feed stood when a reader took from it.
type feedState struct {
	done        bool // and all of it has been taken
	err         error
	lastArrival time.Time
}

// take appends the reader's next lines, after a notice if it has lost some.
func (r *feedReader) take(into []bufferedLine) ([]bufferedLine, feedState) {
	const batch = 256
	f := r.feed
	f.mu.Lock()
	defer f.mu.Unlock()
	if lost := f.first - r.next; lost > 0 {
		into = append(into, bufferedLine{LogLine: fleet.LogLine{
			Pod: f.request.Pod.Name, Container: f.request.Container, Notice: true, Dropped: lost,
			Text: fmt.Sprintf("%d lines were dropped, because they came faster than they were read.", lost),
		}})
		r.next = f.first
	}
	for ; r.next < f.first+len(f.lines) && len(into) < batch; r.next++ {
		if line := f.lines[r.next-f.first]; line.Time.IsZero() || !line.Time.Before(r.since) {
			into = append(into, line)
		}
	}
	loop.Signal(f.room)
	state := feedState{err: f.err}
	if n := len(f.lines); n > 0 {
		state.lastArrival = f.lines[n-1].arrived
	}
	if r.next == f.first+len(f.lines) {
		r.held, state.done = 0, f.done
	}
	return into, state
}
