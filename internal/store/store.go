// Package store keeps Argosy's data in SQLite or PostgreSQL, with one set of queries and migrations.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // the driver

	"argosy.example/argosy/internal/fleet"
)

// Options say where the data is.
type Options struct {
	// Dir holds the SQLite file. It is not used with a DatabaseURL.
	Dir         string
	DatabaseURL string
	// Key encrypts secrets; it has 32 bytes.
	Key []byte
}

// Store is safe for concurrent use.
type Store struct {
	// SQLite takes one writer at a time, so writes queue for one connection instead of failing.
	writer, reader *sql.DB
	postgres       bool
	dir            string
	lock           *flock.Flock
	secrets        *sealer
	afterCommit    atomic.Pointer[func(context.Context)]
}

// Open opens the database and brings its schema up to date.
func Open(ctx context.Context, options Options) (*Store, error) {
	secrets, err := newSealer(options.Key)
	if err != nil {
		return nil, err
	}
	s := &Store{secrets: secrets, postgres: options.DatabaseURL != "", dir: options.Dir}
	if s.postgres {
		err = s.openPostgres(ctx, options.DatabaseURL)
	} else {
		err = s.openSQLite()
	}
	for _, step := range []func(context.Context) error{s.migrate, s.checkKey, s.markStale} {
		if err == nil {
			err = step(ctx)
		}
	}
	if err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Store) sqlitePath() string { return filepath.Join(s.dir, "argosy.db") }

func (s *Store) openSQLite() error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return fmt.Errorf("cannot make the data directory: %w; choose another with --data-dir", err)
	}
	s.lock = flock.New(filepath.Join(s.dir, "argosy.lock"))
	if locked, err := s.lock.TryLock(); err != nil {
		return fmt.Errorf("cannot lock the data directory: %w", err)
	} else if !locked {
		return fleet.Errorf(fleet.Conflict, "Another Argosy is using %s. Stop it, or choose another --data-dir; several replicas need PostgreSQL.", s.dir)
	}
	path, err := filepath.Abs(s.sqlitePath())
	if err != nil {
		return err
	}
	// Made here, so that only its owner can read it.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	_ = file.Close()
	dsn := (&url.URL{Scheme: "file", Path: path}).String() + "?_pragma=busy_timeout(10000)"
	if s.writer, err = sql.Open("sqlite", dsn+"&_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=cache_size(-2000)&_pragma=journal_size_limit(67108864)"); err != nil {
		return err
	}
	s.writer.SetMaxOpenConns(1)
	if s.reader, err = sql.Open("sqlite", dsn+"&_pragma=query_only(1)&_pragma=cache_size(-500)"); err != nil {
		return err
	}
	s.reader.SetMaxOpenConns(4)
	s.reader.SetMaxIdleConns(4)
	return nil
}

func (s *Store) openPostgres(ctx context.Context, databaseURL string) error {
	config, err := pgx.ParseConfig(databaseURL)
	if err != nil || (!strings.HasPrefix(databaseURL, "postgres://") && !strings.HasPrefix(databaseURL, "postgresql://")) {
		// The parser's own message may repeat the password.
		return fleet.Errorf(fleet.Invalid, "The database URL is not valid. Write postgres://USER:PASSWORD@HOST:5432/DATABASE.")
	}
	// A replica that is paused inside a transaction must not hold the others up.
	config.RuntimeParams["idle_in_transaction_session_timeout"] = "8000"
	s.writer, s.reader = stdlib.OpenDB(*config), stdlib.OpenDB(*config)
	for _, pool := range []*sql.DB{s.writer, s.reader} {
		pool.SetMaxOpenConns(8)
		pool.SetMaxIdleConns(8)
	}
	if err := s.writer.PingContext(ctx); err != nil {
		return fmt.Errorf("cannot reach the database: %w", err)
	}
	return nil
}

// markStale says that nothing has been seen since the last start. Among replicas, that is for each
// instance's next owner to say.
func (s *Store) markStale(ctx context.Context) error {
	if s.postgres {
		return nil
	}
	return s.exec(ctx, `UPDATE instances SET is_current = FALSE`)
}

// Shared reports whether other replicas may write too.
func (s *Store) Shared() bool { return s.postgres }

// Ping checks that the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.reader.PingContext(ctx) }

// Close releases the database.
func (s *Store) Close() error {
	var errs []error
	for _, pool := range []*sql.DB{s.reader, s.writer} {
		if pool != nil {
			errs = append(errs, pool.Close())
		}
	}
	if s.lock != nil {
		errs = append(errs, s.lock.Close())
	}
	return errors.Join(errs...)
}
