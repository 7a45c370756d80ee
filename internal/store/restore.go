package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/pressly/goose/v3/lock"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/loop"
	"argosy.example/argosy/internal/store/backup"
)

// A restore into SQLite is built in one directory, which takes the other name once it is whole.
const (
	restoreDraft = "restore.draft"
	restoreWhole = "restore.whole"
)

// Restore puts a backup in place, all of it or nothing. It replaces data only if told to, and then
// only with a backup that the key opens.
func Restore(ctx context.Context, options Options, in io.Reader, replace bool) (none BackupSummary, err error) {
	r, err := backup.NewReader(in)
	if err != nil {
		return none, err
	}
	defer r.Close()
	if version, unknown := unknownVersion(r.Header.Migrations); unknown {
		return none, r.Blame(fleet.Errorf(fleet.Conflict, "The backup is from a newer Argosy (%s, with format %d). Nothing was changed. Restore it with that version.", r.Header.Version, version))
	}
	admit := func(hasData bool) error {
		if hasData && !replace {
			return fleet.Errorf(fleet.Conflict,
				"There is Argosy data there already. Nothing was changed. Restore into an empty place, or pass --force to replace it.")
		}
		if options.Key == nil && !hasData {
			return nil
		}
		_, err := contents{keyCheck: r.Header.KeyCheck, keyID: r.Header.KeyID}.unlock(options)
		return err
	}
	s := newStore(options)
	defer s.Close()
	var rows int64
	if s.postgres {
		rows, err = s.restorePostgres(ctx, options.DatabaseURL, r, admit)
	} else {
		rows, err = s.restoreSQLite(ctx, r, admit)
	}
	return summaryOf(r.Header, rows), err
}

// restorePostgres is one transaction, which commits only after the file has proved whole.
func (s *Store) restorePostgres(ctx context.Context, url string, r *backup.Reader, admit func(hasData bool) error) (rows int64, err error) {
	if err := s.openPostgres(ctx, url, false); err != nil {
		return 0, err
	}
	err = s.write(ctx, func(tx *sql.Tx) error {
		// The lock of migrations keeps another restore, and a first start, out.
		if err := execIn(ctx, tx, `SELECT pg_advisory_xact_lock($1)`, lock.DefaultLockID); err != nil {
			return err
		}
		found, err := s.examineIn(ctx, tx)
		if err == nil {
			err = s.checkUnused(ctx)
		}
		if err == nil {
			err = admit(len(found.versions) > 0)
		}
		if err == nil {
			err = dropTables(ctx, tx, found.versions)
		}
		if err == nil {
			rows, err = s.load(ctx, r, tx, nil)
		}
		if err == nil {
			err = s.checkUnused(ctx)
		}
		return err
	})
	return rows, err
}

// checkUnused allows a moment for the connections of a server that has just ended to go.
func (s *Store) checkUnused(ctx context.Context) error {
	for range 20 {
		sessions, err := column[int64](ctx, s.reader,
			`SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE $1`, replicaSession+"%")
		if err != nil || len(sessions) == 0 {
			return err
		}
		loop.Sleep(ctx, 50*time.Millisecond)
	}
	return fleet.Errorf(fleet.Conflict, "A server is using this database. Nothing was changed. Stop every replica first.")
}

func (s *Store) restoreSQLite(ctx context.Context, r *backup.Reader, admit func(hasData bool) error) (int64, error) {
	if err := s.lockDir(); fleet.CodeOf(err) == fleet.Conflict {
		return 0, fleet.Errorf(fleet.Conflict, "A server is using %s. Nothing was changed. Stop it first.", s.dir)
	} else if err != nil {
		return 0, err
	}
	target, found, err := visit(ctx, Options{Dir: s.dir})
	if err == nil {
		err = target.Close()
	}
	if err == nil || errors.Is(err, ErrNoData) {
		// Retained logs are data too, where the main file has been moved away.
		_, noLogs := os.Stat(filepath.Join(s.dir, logsFile))
		err = admit(len(found.versions) > 0 || noLogs == nil)
	}
	if err != nil {
		return 0, err
	}
	draft := filepath.Join(s.dir, restoreDraft)
	defer os.RemoveAll(draft)
	rows, err := buildSQLite(ctx, draft, r)
	if err != nil {
		return 0, err
	}
	SyncDir(draft)
	if err := os.Rename(draft, filepath.Join(s.dir, restoreWhole)); err != nil {
		return 0, err
	}
	return rows, s.finishRestore()
}

func buildSQLite(ctx context.Context, dir string, r *backup.Reader) (rows int64, err error) {
	s := newStore(Options{Dir: dir})
	defer func() { err = errors.Join(err, s.Close()) }()
	if err := os.Mkdir(dir, 0o700); err != nil {
		return 0, err
	}
	if err := s.openSQLite(); err != nil {
		return 0, err
	}
	logs, err := s.OpenLogs(ctx)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, logs.Close()) }()
	// Only the two files are moved, so nothing may stay in a write-ahead log.
	for _, db := range []*sql.DB{s.writer, logs.db.writer} {
		if _, err := db.ExecContext(ctx, `PRAGMA journal_mode = DELETE; PRAGMA synchronous = FULL`); err != nil {
			return 0, err
		}
	}
	err = logs.db.write(ctx, func(logsTx *sql.Tx) error {
		return s.write(ctx, func(tx *sql.Tx) (err error) {
			rows, err = s.load(ctx, r, tx, logsTx)
			return err
		})
	})
	for _, db := range []*sql.DB{s.writer, logs.db.writer} {
		if err == nil {
			_, err = db.ExecContext(ctx, `PRAGMA journal_mode = WAL`)
		}
	}
	return rows, err
}

// finishRestore moves a whole restore into place, and drops one that never became whole. It runs
// whenever the directory is locked, so a crash between the two files is made good.
func (s *Store) finishRestore() error {
	if err := os.RemoveAll(filepath.Join(s.dir, restoreDraft)); err != nil {
		return err
	}
	whole := filepath.Join(s.dir, restoreWhole)
	entries, err := os.ReadDir(whole)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, name := range []string{logsFile, mainFile} {
		if err == nil && slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name }) {
			SyncDir(s.dir)
			path := filepath.Join(s.dir, name)
			err = errors.Join(os.RemoveAll(path+"-wal"), os.RemoveAll(path+"-shm"))
			if err == nil {
				err = os.Rename(filepath.Join(whole, name), path)
			}
		}
	}
	if err != nil {
		return fmt.Errorf("cannot put the restored files of %s in place: %w", whole, err)
	}
	SyncDir(s.dir)
	return os.RemoveAll(whole)
}
