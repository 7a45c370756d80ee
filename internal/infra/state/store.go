package state

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"argosy.example/argosy/internal/infra/repository"
	"argosy.example/argosy/internal/infra/shell"
	"argosy.example/argosy/internal/lib/loop"
	"argosy.example/argosy/internal/lib/text"
)

const (
	// DefaultTTL is how long a dead reconciler's lock stands.
	DefaultTTL   = time.Minute
	pushAttempts = 5
)

var errTaken = errors.New("the lock was lost: someone else changed the branch " + Branch)

// Store is the state while this process holds the lock. It is safe for concurrent use.
type Store struct {
	Owner string

	mirror *repository.Mirror
	ttl    time.Duration
	stop   context.CancelCauseFunc
	// watchdog stops the run while the lock still has a third of its life, which leaves time for
	// commands to end and for clocks to differ.
	watchdog     *time.Timer
	stopRenewing context.CancelFunc
	renewer      sync.WaitGroup

	mu      sync.Mutex // guards the three below
	state   *State
	changed map[string]bool
	edits   int

	writing sync.Mutex // guards the three below
	commit  string
	written int // edits that the remote has
	failure error
}

// Acquire takes the lock, waiting up to wait for it, and renews it until Release.
// The context that it gives ends when the lock can no longer be vouched for.
func Acquire(ctx context.Context, mirror *repository.Mirror, ttl, wait time.Duration) (*Store, context.Context, error) {
	s := &Store{mirror: mirror, ttl: cmp.Or(ttl, DefaultTTL), changed: map[string]bool{}}
	for deadline, races := time.Now().Add(wait), 0; ; {
		err := s.tryLock(ctx)
		_, locked := errors.AsType[*LockedError](err)
		if err == nil {
			break
		}
		switch {
		case errors.Is(err, errTaken) && races < 10:
			races++
		case !locked || time.Now().After(deadline):
			return nil, nil, err
		case !loop.Sleep(ctx, min(2*time.Second, s.ttl/4)):
			return nil, nil, context.Cause(ctx)
		}
	}
	ctx, s.stop = context.WithCancelCause(ctx)
	s.watchdog = time.AfterFunc(s.timeLeft(s.state.Lock.Expires), func() {
		s.stop(errors.New("the lock could not be renewed in time, so the run was stopped"))
	})
	// Renewing goes on after an interrupt, while commands are still ending.
	renewing, stopRenewing := context.WithCancel(context.WithoutCancel(ctx))
	s.stopRenewing = stopRenewing
	s.renewer.Go(func() {
		for loop.Sleep(renewing, s.ttl/4) {
			if s.Confirm(ctx) != nil {
				return
			}
		}
	})
	return s, ctx, nil
}

func (s *Store) timeLeft(expires time.Time) time.Duration { return time.Until(expires) - s.ttl/3 }

func (s *Store) tryLock(ctx context.Context) (err error) {
	if s.state, s.commit, err = read(ctx, s.mirror); err != nil {
		return err
	}
	if s.state.Lock.held(time.Now()) {
		return &LockedError{*s.state.Lock}
	}
	s.state.Version, s.state.ID, s.state.Lock = version, cmp.Or(s.state.ID, rand.Text()), newLock()
	s.state.Folder(s.mirror.Prefix).Branch = s.mirror.Branch
	s.Owner = s.state.Owner(s.mirror.Prefix, s.mirror.Branch)
	return s.write(ctx, "Take the lock")
}

// Records gives a copy of every cluster's record.
func (s *Store) Records() map[string]*Record {
	s.mu.Lock()
	defer s.mu.Unlock()
	records := map[string]*Record{}
	for name, record := range s.state.Folder(s.mirror.Prefix).Clusters {
		records[name] = record.Clone()
	}
	return records
}

// Note changes a cluster's record, nil removing it. The change goes out with the next write.
func (s *Store) Note(name string, record *Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if clusters := s.state.Folder(s.mirror.Prefix).Clusters; record == nil {
		delete(clusters, name)
	} else {
		clusters[name] = record.Clone()
	}
	s.changed[name] = true
}

// Confirm returns once the remote has every change noted so far, which also proves that the lock
// is still held. Callers that arrive together share one push. A failure stops the run.
func (s *Store) Confirm(ctx context.Context) error {
	s.mu.Lock()
	s.edits++
	needed := s.edits
	s.mu.Unlock()
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.failure == nil && s.written < needed {
		s.failure = s.write(ctx, "Renew the lock")
		if s.failure != nil {
			s.stop(s.failure)
		}
	}
	return s.failure
}

// Release writes what is left and gives up the lock.
func (s *Store) Release(ctx context.Context) error {
	s.stopRenewing()
	s.renewer.Wait()
	defer s.stop(nil)
	defer s.watchdog.Stop()
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.failure != nil {
		return s.failure
	}
	s.mu.Lock()
	s.state.Lock = nil
	s.mu.Unlock()
	return s.write(ctx, "Release the lock")
}

func (s *Store) write(ctx context.Context, message string) error {
	// Finished work is recorded even after an interrupt.
	ctx, cancel := shell.WithTimeout(context.WithoutCancel(ctx), max(s.ttl, DefaultTTL))
	defer cancel()
	s.mu.Lock()
	expires, edits := time.Now().Add(s.ttl), s.edits
	if s.state.Lock != nil {
		s.state.Lock.Expires = expires
	}
	if len(s.changed) > 0 {
		message = text.Shorten("Record "+strings.Join(slices.Sorted(maps.Keys(s.changed)), ", "), 72)
		clear(s.changed)
	}
	data, err := json.MarshalIndent(s.state, "", "  ")
	s.mu.Unlock()
	if err != nil {
		return err
	}
	// A pipeline that runs on every push must not be started by the reconciler's own.
	commit, err := s.mirror.Commit(ctx, s.commit, message+"\n\n[skip ci]", repository.Change{Path: file, Content: append(data, '\n')})
	if err == nil {
		err = s.push(ctx, commit)
	}
	if err != nil {
		return err
	}
	s.commit, s.written = commit, edits
	if s.watchdog != nil {
		s.watchdog.Reset(s.timeLeft(expires))
	}
	return nil
}

func (s *Store) push(ctx context.Context, commit string) error {
	for attempt := 1; ; attempt++ {
		err := s.mirror.Push(ctx, Branch, s.commit, commit)
		if err == nil {
			return nil
		}
		if now, fetchErr := s.mirror.Fetch(ctx, Branch, "--depth=1"); fetchErr == nil && now == commit {
			return nil // only the reply was lost
		} else if fetchErr == nil && now != s.commit {
			return errTaken
		}
		if attempt == pushAttempts || !loop.Sleep(ctx, loop.Delay(300*time.Millisecond, 5*time.Second, attempt)) {
			return fmt.Errorf("cannot write the lock and progress to the branch %s, which the reconciler must be allowed to push: %w", Branch, err)
		}
	}
}
