package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

const (
	leaseLife  = 10 * time.Second
	leaseRenew = 2 * time.Second
	leaseRetry = time.Second
	// Leases run by the database's clock, so that replicas need not agree on the time.
	databaseNow = `(extract(epoch FROM clock_timestamp()) * 1000)::bigint`
)

// ErrLeaseLost fails a write by work that another replica has taken over.
var ErrLeaseLost = errors.New("another replica has taken over this work")

type lease struct {
	name  string
	epoch int64
}

type leaseKey struct{}

// Own runs work on one replica at a time, until work returns of its own accord or ctx ends. If the
// lease is lost, work's context is cancelled, its writes fail, and it runs again on regaining it.
// On SQLite the directory's lock owns everything, and work starts at once.
func (s *Store) Own(ctx context.Context, name string, work func(context.Context)) {
	if !s.postgres {
		work(ctx)
		return
	}
	for ctx.Err() == nil {
		if held, ok := s.acquire(ctx, name); ok && s.hold(ctx, held, work) {
			return
		}
		select {
		case <-ctx.Done():
		case <-time.After(leaseRetry):
		}
	}
}

func (s *Store) acquire(ctx context.Context, name string) (lease, bool) {
	held := lease{name: name}
	err := s.writer.QueryRowContext(ctx, `INSERT INTO leases (name, epoch, expires_at) VALUES ($1, 1, `+databaseNow+` + $2)
		ON CONFLICT (name) DO UPDATE SET epoch = leases.epoch + 1, expires_at = excluded.expires_at
		WHERE leases.expires_at <= `+databaseNow+` RETURNING epoch`, name, leaseLife.Milliseconds()).Scan(&held.epoch)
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
			_ = s.extend(ctx, held, 0) // or it expires
			return true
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
	err := s.writer.QueryRowContext(ctx, `UPDATE leases SET expires_at = `+databaseNow+` + $3 WHERE name = $1 AND epoch = $2 RETURNING epoch`,
		held.name, held.epoch, life.Milliseconds()).Scan(new(int64))
	if errors.Is(err, sql.ErrNoRows) {
		return ErrLeaseLost
	}
	return err
}

// checkLease locks the lease's row until the transaction ends, so that no successor starts meanwhile.
func checkLease(ctx context.Context, tx *sql.Tx) error {
	held, ok := ctx.Value(leaseKey{}).(lease)
	if !ok {
		return nil
	}
	err := tx.QueryRowContext(ctx, `SELECT epoch FROM leases WHERE name = $1 AND epoch = $2 FOR SHARE`, held.name, held.epoch).Scan(new(int64))
	if errors.Is(err, sql.ErrNoRows) {
		return ErrLeaseLost
	}
	return err
}
