package store

import (
	"context"
	"database/sql"
	"sync"
	"sync/atomic"
	"time"
)

// replicaTimeout is how long a silent replica still counts.
const replicaTimeout = 10 * time.Second

// membership is this process's place among the replicas.
type membership struct {
	replicaID string
	resigned  context.Context
	resign    context.CancelFunc
	// owning is held for reading by all work under Own.
	owning sync.RWMutex
	// announcedAt and judgeFrom are Unix milliseconds.
	announcedAt, judgeFrom atomic.Int64
}

// Replica is how the others reach one.
type Replica struct {
	URL string
	// Certificate is the SHA-256 of the one that it serves, if it serves TLS itself.
	Certificate string
}

// ReplicaID names this process among the replicas.
func (s *Store) ReplicaID() string { return s.replicaID }

// Announce records that this replica lives, forgets those that are silent, and gives the rest by
// id. It is for PostgreSQL only.
func (s *Store) Announce(ctx context.Context, self Replica) (map[string]Replica, error) {
	_, err := s.leasePool.ExecContext(ctx,
		`INSERT INTO replicas (id, url, certificate, key_id, seen_at) VALUES ($1, $2, $3, $4, `+postgresNow+`)
		ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at, certificate = excluded.certificate`, s.replicaID, self.URL,
		self.Certificate, s.secrets.id)
	if err != nil {
		return nil, err
	}
	// What kept this replica from the database may have kept the others too, so they get time to return.
	now, grace := time.Now().UnixMilli(), replicaTimeout.Milliseconds()/2
	if last := s.announcedAt.Swap(now); last != 0 && now-last > grace {
		s.judgeFrom.Store(now + grace)
	}
	if now >= s.judgeFrom.Load() {
		if err := s.ForgetSilent(ctx); err != nil {
			return nil, err
		}
	}
	return s.Replicas(ctx)
}

// ForgetSilent drops the replicas that have stopped announcing themselves. It also ends their
// transactions: those of a paused one would each take a lock in turn, and sit on it.
func (s *Store) ForgetSilent(ctx context.Context) error {
	if !s.postgres {
		return nil
	}
	silent, err := column[string](ctx, s.leasePool, `DELETE FROM replicas WHERE seen_at < `+postgresNow+` - $1 RETURNING id`,
		replicaTimeout.Milliseconds())
	for _, id := range silent {
		// Where the database forbids it, the limit on idle transactions ends them later.
		_, _ = s.leasePool.ExecContext(ctx,
			`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = $1 AND xact_start IS NOT NULL`, replicaSession+id)
	}
	return err
}

// leave spares the others the wait for this replica's silence.
func (s *Store) leave() {
	if s.announcedAt.Swap(0) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), leaseRenew)
	defer cancel()
	_, _ = s.leasePool.ExecContext(ctx, `DELETE FROM replicas WHERE id = $1`, s.replicaID)
}

// Replicas gives the replicas by id.
func (s *Store) Replicas(ctx context.Context) (map[string]Replica, error) {
	replicas := map[string]Replica{}
	err := eachRow(ctx, s.reader, `SELECT id, url, certificate FROM replicas`, nil, func(rows *sql.Rows) error {
		var id string
		var replica Replica
		err := rows.Scan(&id, &replica.URL, &replica.Certificate)
		replicas[id] = replica
		return err
	})
	return replicas, err
}

const ticketLabel = "replica-ticket"

// SealTicket makes a value that only a holder of the encryption key, so another replica, can have made.
func (s *Store) SealTicket(ticket any) []byte { return s.secrets.seal(ticketLabel, ticket) }

// OpenTicket reads what SealTicket made.
func (s *Store) OpenTicket(sealed []byte, ticket any) error {
	return s.secrets.open(ticketLabel, sealed, ticket)
}
