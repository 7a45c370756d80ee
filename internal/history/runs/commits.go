package runs

import (
	"context"
	"sync"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/cache"
	"argosy.example/argosy/internal/store"
)

const (
	// commitWait is how long a page waits for commits. Late ones are kept for the next read.
	commitWait = 2 * time.Second
	// retryCommitAfter spaces the requests for a commit that Argo CD could not find.
	retryCommitAfter = 10 * time.Minute
	maxFetchesAPage  = 50
)

// eachCommit visits the sources that have a commit. A chart has none, and Argo CD answers 500 if asked.
func eachCommit(runs []api.ServiceRun, visit func(run *api.ServiceRun, position int, key store.CommitKey)) {
	for i := range runs {
		for position, source := range runs[i].Sources {
			if source.IsGit() && fleet.IsCommit(source.Revision) {
				visit(&runs[i], position, store.CommitKey{Repository: source.RepositoryKey(), Revision: source.Revision})
			}
		}
	}
}

func (r *Reader) addKnownCommits(ctx context.Context, runs []api.ServiceRun) error {
	var keys []store.CommitKey
	eachCommit(runs, func(_ *api.ServiceRun, _ int, key store.CommitKey) { keys = append(keys, key) })
	known, err := r.store.Commits(ctx, keys)
	eachCommit(runs, func(run *api.ServiceRun, position int, key store.CommitKey) {
		run.Sources[position].Commit = known[key]
	})
	return err
}

// fetchCommits asks Argo CD for the commits that are not known, and adds those that come in time.
func (r *Reader) fetchCommits(ctx context.Context, runs []api.ServiceRun, wait time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	var fetches sync.WaitGroup
	defer fetches.Wait()
	asked := map[store.CommitKey]bool{}
	eachCommit(runs, func(run *api.ServiceRun, position int, key store.CommitKey) {
		if run.Sources[position].Commit != nil || (!asked[key] && len(asked) == maxFetchesAPage) {
			return
		}
		service, found := r.index.ByID(fleet.Everything, run.ServiceID)
		if !found || service.Gone || service.Stale {
			return
		}
		asked[key] = true
		var historyID *int64
		if run.History != nil && (position >= len(service.Sources) || service.Sources[position].RepositoryKey() != key.Repository) {
			historyID = &run.History.ID
		}
		fetches.Go(func() {
			commit, err := cache.Share(ctx, &r.fetches, key.Repository+"@"+key.Revision, retryCommitAfter, func(ctx context.Context) (fleet.Commit, error) {
				return r.fetchCommit(ctx, service.ServiceKey, key, position, historyID)
			})
			if err == nil {
				run.Sources[position].Commit = &commit
			}
		})
	})
}

func (r *Reader) fetchCommit(ctx context.Context, service fleet.ServiceKey, key store.CommitKey, position int, historyID *int64) (fleet.Commit, error) {
	select {
	case r.fetching <- struct{}{}:
		defer func() { <-r.fetching }()
	case <-ctx.Done():
		return fleet.Commit{}, ctx.Err()
	}
	connection, err := r.registry.Connection(service.Instance)
	if err != nil {
		return fleet.Commit{}, err
	}
	commit, err := connection.Commit(ctx, service, key.Revision, position, historyID)
	if err != nil {
		return commit, err
	}
	return commit, r.store.SaveCommit(ctx, key, commit)
}
