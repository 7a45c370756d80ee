// Package cache lets everyone who asks the same within a short time share one answer, so that the
// load on Argo CD does not grow with the number of viewers.
package cache

import (
	"context"
	"sync"
	"time"
)

const fetchTimeout = time.Minute

// Cache keeps failures too, so that a struggling server is asked no more often than a healthy one.
// Its zero value is ready to use.
type Cache struct {
	// FailureLife, if set, is the longest that a failure is kept.
	FailureLife time.Duration

	mu      sync.Mutex
	entries map[string]*entry
}

type entry struct {
	done  chan struct{}
	value any
	err   error
}

// Share gives the value under key, fetching it if nobody has within life. Values must not be
// changed. The fetch goes on when ctx ends, for those who ask later.
func Share[T any](ctx context.Context, c *Cache, key string, life time.Duration, fetch func(context.Context) (T, error)) (T, error) {
	e := c.start(ctx, key, life, func(ctx context.Context) (any, error) { return fetch(ctx) })
	select {
	case <-e.done:
		value, _ := e.value.(T)
		return value, e.err
	case <-ctx.Done():
		return *new(T), ctx.Err()
	}
}

func (c *Cache) start(ctx context.Context, key string, life time.Duration, fetch func(context.Context) (any, error)) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.entries[key]; e != nil {
		return e
	}
	if c.entries == nil {
		c.entries = map[string]*entry{}
	}
	e := &entry{done: make(chan struct{})}
	c.entries[key] = e
	go func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), fetchTimeout)
		defer cancel()
		e.value, e.err = fetch(ctx)
		close(e.done)
		if e.err != nil && c.FailureLife > 0 {
			life = min(life, c.FailureLife)
		}
		time.AfterFunc(life, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			delete(c.entries, key)
		})
	}()
	return e
}
