package store

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the driver

	"argosy.example/argosy/internal/fleet"
)

// The two SQLite files of a data directory.
const (
	mainFile = "argosy.db"
	logsFile = "logs.db"
)

func (s *Store) sqlitePath() string { return filepath.Join(s.dir, mainFile) }

func (s *Store) lockDir() error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return fmt.Errorf("cannot make the data directory: %w; choose another with --data-dir", err)
	}
	s.lock = flock.New(filepath.Join(s.dir, "argosy.lock"))
	if locked, err := s.lock.TryLock(); err != nil {
		return fmt.Errorf("cannot lock the data directory: %w", err)
	} else if !locked {
		return fleet.Errorf(fleet.Conflict,
			"Another Argosy is using %s. Stop it, or choose another --data-dir; several replicas need PostgreSQL.", s.dir)
	}
	return s.finishRestore()
}

func openSQLiteFile(path, pragmas string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	return sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path}).String()+"?_pragma=busy_timeout(10000)"+pragmas)
}

// readSQLiteFile gives fs.ErrNotExist rather than make the file.
func readSQLiteFile(path string) (*sql.DB, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	return openSQLiteFile(path, "&_pragma=query_only(1)&_pragma=cache_size(-500)")
}

// openSQLite writes nothing to an existing file until the writer is first used.
func (s *Store) openSQLite() error {
	// Made here, so that only its owner can read it.
	file, err := os.OpenFile(s.sqlitePath(), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	_ = file.Close()
	if s.writer, err = openSQLiteFile(s.sqlitePath(), "&_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=cache_size(-2000)&_pragma=journal_size_limit(67108864)"); err != nil {
		return err
	}
	s.writer.SetMaxOpenConns(1)
	if s.reader, err = readSQLiteFile(s.sqlitePath()); err != nil {
		return err
	}
	s.reader.SetMaxOpenConns(4)
	s.reader.SetMaxIdleConns(4)
	return nil
}

func (s *Store) visitSQLite() (err error) {
	s.reader, err = readSQLiteFile(s.sqlitePath())
	if errors.Is(err, fs.ErrNotExist) {
		return ErrNoData
	}
	s.writer = s.reader
	return err
}

// SyncDir makes the names in a directory outlast a power cut, where its file system can.
func SyncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}

// HasData reports whether a data directory holds a database.
func HasData(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, mainFile))
	return err == nil && info.Size() > 0
}
