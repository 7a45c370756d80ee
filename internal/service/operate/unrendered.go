package operate

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/loop"
)

const (
	unrenderedCheck = 3 * time.Second
	// repoErrorGrace is a little over Argo CD's default --repo-error-grace-period-seconds.
	repoErrorGrace = 200 * time.Second
	// healthyWatch is how long after its run a service that reads as healthy is still refreshed.
	healthyWatch = 30 * time.Second
)

// RefreshUnrendered keeps health current after a run of a service whose target does not render, such
// as a rollback from a broken commit. For some minutes Argo CD assesses such an application only when asked.
func (o *Operator) RefreshUnrendered(ctx context.Context) {
	task := loop.Periodic{Task: "refresh services whose target does not render", Interval: unrenderedCheck}
	task.Run(ctx, func(ctx context.Context) error {
		var refreshing errgroup.Group
		refreshing.SetLimit(argoRequests)
		for _, s := range o.index.Select(fleet.Everything, &fleet.Filter{Sync: []string{"Unknown"}}) {
			if justRan(s) {
				refreshing.Go(func() error {
					_ = o.RefreshSoon(ctx, s) // a failure shows on the instance, and the next round tries again
					return nil
				})
			}
		}
		return refreshing.Wait()
	})
}

func justRan(s *fleet.Service) bool {
	last := s.LastRealRun()
	if last == nil || last.Status != fleet.Success {
		return false
	}
	age := time.Since(last.EndSeenAt)
	return age <= healthyWatch || (s.Health != fleet.Healthy && age <= repoErrorGrace)
}
