package inspect

import (
	"context"

	"argosy.example/argosy/internal/instance/registry"
	"argosy.example/argosy/internal/lib/loop"
)

// WhileConnected ends once the subject's instance is removed, or has another token or address, so
// that a followed log starts over with what is true now.
func (i *Inspector) WhileConnected(ctx context.Context, s *Subject) (context.Context, context.CancelFunc) {
	return i.while(ctx, s, func(now *registry.Connection) bool { return now.Client == s.client.Client })
}

// WhileWritable ends once the subject's instance is removed or made read-only.
func (i *Inspector) WhileWritable(ctx context.Context, s *Subject) (context.Context, context.CancelFunc) {
	return i.while(ctx, s, func(now *registry.Connection) bool { return now.CheckWritable() == nil })
}

func (i *Inspector) while(ctx context.Context, s *Subject, holds func(*registry.Connection) bool) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		for loop.Sleep(ctx, min(i.Fresh, freshFor)) {
			if now, err := i.registry.Connection(s.Instance); err != nil || !holds(now) {
				return
			}
		}
	}()
	return ctx, cancel
}
