// Package diagnose explains why a service is failing, by plain rules over what inspect can read. It
// also groups the fleet's problems by cause, keeps acknowledgements, and stores the logs of failed hooks.
package diagnose

import (
	"context"
	"fmt"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
	"argosy.example/argosy/internal/lib/cache"
	"argosy.example/argosy/internal/service/inspect"
	"argosy.example/argosy/internal/store"
)

// Store is what diagnosis needs of the database.
type Store interface {
	Run(ctx context.Context, service *fleet.Service, number int) (*fleet.Run, error)
	Runs(ctx context.Context, query store.RunQuery) ([]store.ServiceRun, error)
	Commits(ctx context.Context, keys []store.CommitKey) (map[store.CommitKey]*fleet.Commit, error)
	SaveCommit(ctx context.Context, key store.CommitKey, commit fleet.Commit) error
	HookLogs(ctx context.Context, serviceID int64, run int) ([]fleet.HookLog, error)
	SaveHookLogs(ctx context.Context, serviceID int64, run int, logs []fleet.HookLog) error
	DeleteOrphanedHookLogs(ctx context.Context) error
	UpdateMarks(ctx context.Context, serviceID int64, change func(*fleet.Marks) error) error
}

// Diagnoser finds the causes of services' problems, and shares each result among all who ask. Set its
// fields before use; it is then safe for concurrent use.
type Diagnoser struct {
	// Recovery is how long a service must stay healthy for its acknowledgement to end. One in a
	// crash loop is healthy for a moment at each restart.
	Recovery time.Duration

	store     Store
	index     *index.Index
	inspector *inspect.Inspector
	cache     cache.Cache
	causes    causeCache
}

// New makes a diagnoser.
func New(s Store, x *index.Index, inspector *inspect.Inspector) *Diagnoser {
	return &Diagnoser{Recovery: 2 * time.Minute, store: s, index: x, inspector: inspector, cache: cache.Cache{FailureLife: 2 * time.Second}}
}

// Diagnose explains a service's state by plain rules. A healthy one costs no request. Lines of logs
// are among the evidence only with logs set.
func (d *Diagnoser) Diagnose(ctx context.Context, s *inspect.Subject, logs bool) (fleet.Diagnosis, error) {
	key := s.CacheKey("diagnosis", fmt.Sprint(logs))
	return cache.Share(ctx, &d.cache, key, 2*s.CacheTTL, func(ctx context.Context) (fleet.Diagnosis, error) {
		if s.Gone || (s.Status == fleet.Success && s.Problem == nil) {
			return fleet.Diagnosis{Finding: noProblem(&s.Service)}, nil
		}
		a, err := d.analyze(ctx, s, logs)
		if err != nil {
			return fleet.Diagnosis{}, err
		}
		diagnosis := fleet.Diagnosis{Finding: a.findings[0], Also: a.findings[1:], Unseen: a.unseen}
		if a.run != nil {
			diagnosis.Run = a.describeRun(ctx, a.run, a.before)
		}
		return diagnosis, nil
	})
}

// mainFinding is a diagnosis without the requests for logs and commits.
func (d *Diagnoser) mainFinding(ctx context.Context, s *inspect.Subject) (fleet.Finding, error) {
	return cache.Share(ctx, &d.cache, s.CacheKey("finding"), s.CacheTTL, func(ctx context.Context) (fleet.Finding, error) {
		a, err := d.analyze(ctx, s, false)
		if err != nil {
			return fleet.Finding{}, err
		}
		return a.findings[0], nil
	})
}
