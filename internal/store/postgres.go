package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"argosy.example/argosy/internal/fleet"
)

const (
	// postgresNow is the database's clock, since replicas' own may disagree.
	postgresNow = `(extract(epoch FROM clock_timestamp()) * 1000)::bigint`
	// replicaSession, with its id, names a replica's connections in pg_stat_activity.
	replicaSession = "argosy replica "
	// deadHost is how long a database host may be silent before its connections are made anew.
	deadHost = 20 * time.Second
)

func (s *Store) openPostgres(ctx context.Context, databaseURL string, asReplica bool) error {
	databaseURL = strings.TrimSpace(databaseURL)
	config, err := pgx.ParseConfig(databaseURL)
	if err != nil || (!strings.HasPrefix(databaseURL, "postgres://") && !strings.HasPrefix(databaseURL, "postgresql://")) {
		// The parser's own message may repeat the password.
		return fleet.Errorf(fleet.Invalid, "The database URL is not valid. Write postgres://USER:PASSWORD@HOST:5432/DATABASE.")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 10*time.Second)
	config.DialFunc = (&net.Dialer{
		Timeout: config.ConnectTimeout, Control: limitUnacknowledged,
		KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: deadHost / 4, Interval: deadHost / 4, Count: 3},
	}).DialContext
	// A backup or restore waits on its pipe inside a transaction.
	name, idleLimit := "argosy command", "0"
	if asReplica {
		// A replica that is paused inside a transaction must not hold the others up.
		name, idleLimit = replicaSession+s.replicaID, "8000"
	}
	config.RuntimeParams["application_name"] = name
	// PgBouncer refuses this as a start-up parameter.
	limitIdle := stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, `SET idle_in_transaction_session_timeout = `+idleLimit)
		return err
	})
	pool := func(size int) *sql.DB {
		db := stdlib.OpenDB(*config, limitIdle)
		db.SetMaxOpenConns(size)
		db.SetMaxIdleConns(size)
		return db
	}
	s.writer, s.reader, s.leasePool = pool(8), pool(8), pool(4)
	if err := s.writer.PingContext(ctx); err != nil {
		return fmt.Errorf("cannot reach the database: %w", err)
	}
	return refuseSharedSessions(ctx, s.reader)
}

// refuseSharedSessions finds a pooler in transaction mode, by two open connections that meet the same backend.
// Session locks and prepared statements would not hold there.
func refuseSharedSessions(ctx context.Context, db *sql.DB) error {
	owners := map[int64]int{}
	for n := range 2 {
		conn, err := db.Conn(ctx)
		if err != nil {
			return fmt.Errorf("cannot reach the database: %w", err)
		}
		defer conn.Close()
		for range 3 {
			var backend int64
			if err := conn.QueryRowContext(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeSimpleProtocol).Scan(&backend); err != nil {
				return fmt.Errorf("cannot reach the database: %w", err)
			}
			owners[backend] |= 1 << n
		}
	}
	if len(owners) != 2 || slices.Contains(slices.Collect(maps.Values(owners)), 0b11) {
		return fleet.Errorf(fleet.Invalid, "The database is behind a pooler in transaction mode, where Argosy cannot work. "+
			"Set pool_mode = session for it, or connect to PostgreSQL directly.")
	}
	return nil
}
