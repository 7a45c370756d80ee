package inspect

import (
	"context"
	"sync"
	"time"
)

const fetchTimeout = time.Minute

// A cache lets everyone who asks the same within a short time share one request to Argo CD. It keeps
// failures too, so that a struggling server is asked no more often than a healthy one.
type cache struct {
	mu      sync.Mutex
	entries map[string]*cached
}

type cached struct {
	done  chan struct{}
	value any
	err   error
}

// share gives the value under key, fetching it if nobody has within life. Values must not be changed.
func share[T any](ctx context.Context, c *cache, key string, life time.Duration, fetch func(context.Context) (T, error)) (T, error) {
	entry := c.start(ctx, key, life, func(ctx context.Context) (any, error) { return fetch(ctx) })
	select {
	case <-entry.done:
		value, _ := entry.value.(T)
		return value, entry.err
	case <-ctx.Done():
		return *new(T), ctx.Err()
	}
}

func (c *cache) start(ctx context.Context, key string, life time.Duration, fetch func(context.Context) (any, error)) *cached {
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry := c.entries[key]; entry != nil {
		return entry
	}
	if c.entries == nil {
		c.entries = map[string]*cached{}
	}
	entry := &cached{done: make(chan struct{})}
	c.entries[key] = entry
	go func() {
		// The first to ask may leave while others wait.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), fetchTimeout)
		defer cancel()
		entry.value, entry.err = fetch(ctx)
		close(entry.done)
		if entry.err != nil {
			life = min(life, freshFor)
		}
		time.AfterFunc(life, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			delete(c.entries, key)
		})
	}()
	return entry
}
