package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"net"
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
	config.RuntimeParams["application_name"], config.RuntimeParams["idle_in_transaction_session_timeout"] = name, idleLimit
	pool := func(size int) *sql.DB {
		db := stdlib.OpenDB(*config)
		db.SetMaxOpenConns(size)
		db.SetMaxIdleConns(size)
		return db
	}
	s.writer, s.reader, s.leasePool = pool(8), pool(8), pool(4)
	if err := s.writer.PingContext(ctx); err != nil {
		return fmt.Errorf("cannot reach the database: %w", err)
	}
	return nil
}
