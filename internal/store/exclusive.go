package store

import (
	"context"
	"time"

	"argosy.example/argosy/internal/lib/loop"
)

// lockPoll is how often a lock that another replica holds is asked for.
const lockPoll = 50 * time.Millisecond

// Exclusive runs work once, while no other work of that name runs on any replica.
func (s *Store) Exclusive(ctx context.Context, name string, work func(context.Context) error) (err error) {
	stored, _ := s.locks.LoadOrStore(name, make(chan struct{}, 1))
	turn := stored.(chan struct{})
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if !s.postgres {
		return work(ctx)
	}
	for {
		if held, ok := s.acquire(ctx, "lock/"+name); ok {
			s.hold(ctx, held, func(ctx context.Context) { err = work(ctx) })
			return err
		}
		if err := s.leasePool.PingContext(ctx); err != nil {
			return err
		}
		if !loop.Sleep(ctx, lockPoll) {
			return ctx.Err()
		}
	}
}
