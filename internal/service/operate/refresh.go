package operate

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"argosy.example/argosy/internal/argocd"
	"argosy.example/argosy/internal/fleet"
)

// Refresh has Argo CD compare the application with Git now. A hard one renders its manifests anew.
func (o *Operator) Refresh(ctx context.Context, service *fleet.Service, hard bool) error {
	t, err := o.writable(service)
	if err != nil {
		return err
	}
	kind := argocd.RefreshNormal
	if hard {
		kind = argocd.RefreshHard
	}
	live, err := o.getLive(ctx, t, kind)
	if err == nil {
		o.awaitService(ctx, service.ID, func(s *fleet.Service) bool {
			return s.Sync == live.Summary.Sync && s.Health == live.Summary.Health && slices.Equal(s.Sources, live.Summary.Sources)
		})
	}
	return err
}

// The limits on refreshes by those who may only read, on each replica.
const (
	serviceRefreshGap    = 5 * time.Second
	instanceRefreshRate  = 5 // a second
	instanceRefreshBurst = 20
	longestRefreshQueue  = 30 * time.Second
)

// refreshLimiter spaces refreshes out. Its zero value is ready.
type refreshLimiter struct {
	waiting   singleflight.Group
	mu        sync.Mutex
	instances map[string]*rate.Limiter
	latest    map[int64]time.Time
}

// reserve gives how long a service's next refresh must wait.
func (l *refreshLimiter) reserve(service *fleet.Service) (time.Duration, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	if l.instances == nil {
		l.instances, l.latest = map[string]*rate.Limiter{}, map[int64]time.Time{}
	}
	maps.DeleteFunc(l.latest, func(_ int64, at time.Time) bool { return now.Sub(at) > serviceRefreshGap })
	if l.instances[service.Instance] == nil {
		l.instances[service.Instance] = rate.NewLimiter(instanceRefreshRate, instanceRefreshBurst)
	}
	turn := l.instances[service.Instance].Reserve()
	if turn.Delay() > longestRefreshQueue {
		turn.Cancel()
		return 0, fleet.Errorf(fleet.TooMany, "Too many refreshes are waiting for %s. Argo CD will look at Git by itself within a few minutes.", service.Instance)
	}
	wait := max(turn.Delay(), l.latest[service.ID].Add(serviceRefreshGap).Sub(now))
	l.latest[service.ID] = now.Add(wait)
	return wait, nil
}

// RefreshSoon is Refresh at a limited rate. Callers share a refresh that is still to begin, but never
// one that has begun, which might have missed their commit.
func (o *Operator) RefreshSoon(ctx context.Context, service *fleet.Service) error {
	key := strconv.FormatInt(service.ID, 10)
	done := o.refreshes.waiting.DoChan(key, func() (any, error) {
		wait, err := o.refreshes.reserve(service)
		if err != nil {
			return nil, err
		}
		time.Sleep(wait)
		o.refreshes.waiting.Forget(key)
		return nil, o.Refresh(context.WithoutCancel(ctx), service, false)
	})
	select {
	case result := <-done:
		return result.Err
	case <-ctx.Done():
		return ctx.Err()
	}
}
