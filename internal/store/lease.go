package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"argosy.example/argosy/internal/lib/loop"
)

const (
	leaseLife  = 10 * time.Second
	leaseRenew = 2 * time.Second
	leaseRetry = 500 * time.Millisecond
)

// ErrLeaseLost fails a write by work that another replica has taken over.
var ErrLeaseLost = errors.New("another replica has taken over this work")

type lease struct {
	name  string
	epoch int64
}

type leaseKey struct{}

// Own runs work on one replica at a time, until it returns, ctx ends or the replica resigns. If the
// lease is lost, work's context is cancelled, its writes fail, and it runs again on regaining it.
// On SQLite the directory's lock owns everything, and work starts at once.
func (s *Store) Own(ctx context.Context, name string, work func(context.Context)) {
	if !s.postgres {
		work(ctx)
		return
	}
	s.owning.RLock()
	defer s.owning.RUnlock()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.resigned, cancel)()
	for ctx.Err() == nil && s.resigned.Err() == nil {
		if held, ok := s.acquire(ctx, name); ok && s.hold(ctx, held, work) {
			return
		}
		loop.Sleep(ctx, leaseRetry)
	}
}

// Resign ends all work under Own for good, and returns once other replicas can take it over.
func (s *Store) Resign() {
	s.resign()
	s.owning.Lock()
	defer s.owning.Unlock()
}

func (s *Store) acquire(ctx context.Context, name string) (lease, bool) {
	held := lease{name: name}
	// An upsert would lock a lease that is held, and so wait for its owner's transactions.
	err := s.leasePool.QueryRowContext(ctx, `WITH taken AS (
			UPDATE leases SET epoch = epoch + 1, expires_at = `+postgresNow+` + $2 WHERE name = $1 AND expires_at <= `+postgresNow+` RETURNING epoch
		), made AS (
			INSERT INTO leases (name, epoch, expires_at) SELECT $1, 1, `+postgresNow+` + $2 WHERE NOT EXISTS (SELECT 1 FROM leases WHERE name = $1)
			ON CONFLICT DO NOTHING RETURNING epoch
		) SELECT epoch FROM taken UNION ALL SELECT epoch FROM made`, name, leaseLife.Milliseconds()).Scan(&held.epoch)
	return held, err == nil
}

// hold runs work while renewing the lease, and reports whether it kept the lease throughout.
func (s *Store) hold(ctx context.Context, held lease, work func(context.Context)) bool {
	workCtx, cancel := context.WithCancel(context.WithValue(ctx, leaseKey{}, held))
	defer cancel()
	done := make(chan struct{})
	go func() {
		defer close(done)
		work(workCtx)
	}()
	renewal := time.NewTicker(leaseRenew)
	defer renewal.Stop()
	for renewed := time.Now(); ; {
		select {
		case <-done:
			// The work may have ended because its writes were refused, and must then run again.
			return s.extend(ctx, held, 0) == nil
		case <-renewal.C:
		}
		err := s.extend(ctx, held, leaseLife)
		if err == nil {
			renewed = time.Now()
		} else if errors.Is(err, ErrLeaseLost) || time.Since(renewed) > leaseLife {
			cancel()
			<-done
			return false
		}
	}
}

func (s *Store) extend(ctx context.Context, held lease, life time.Duration) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseRenew)
	defer cancel()
	err := s.leasePool.QueryRowContext(ctx,
		`UPDATE leases SET expires_at = `+postgresNow+` + $3 WHERE name = $1 AND epoch = $2 RETURNING epoch`,
		held.name, held.epoch, life.Milliseconds()).Scan(new(int64))
	if errors.Is(err, sql.ErrNoRows) {
		return ErrLeaseLost
	}
	return err
}

// checkLease locks the lease's epoch until the transaction ends, so that no successor starts meanwhile.
func checkLease(ctx context.Context, tx *sql.Tx) error {
	held, ok := ctx.Value(leaseKey{}).(lease)
	if !ok {
		return nil
	}
	err := tx.QueryRowContext(ctx, `SELECT epoch FROM leases WHERE name = $1 AND epoch = $2 FOR KEY SHARE`,
		held.name, held.epoch).Scan(new(int64))
	if errors.Is(err, sql.ErrNoRows) {
		return ErrLeaseLost
	}
	return err
}
