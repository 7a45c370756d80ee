package store

import (
	"context"
	"errors"
	"log/slog"

	"modernc.org/sqlite"

	"argosy.example/argosy/internal/fleet"
)

// ErrDamaged is for a SQLite file that can no longer be trusted. Only a restart forgets it.
var ErrDamaged = fleet.Errorf(fleet.Unavailable, "Argosy's database file is damaged, so what it shows may be out of date. "+
	"Stop the server, move the argosy.db* and logs.db* files away, and restore a backup.")

const sqliteCorrupt, sqliteNotADatabase = 11, 26

// noteDamage passes an error on, and remembers if it shows that the file is damaged.
func (s *Store) noteDamage(err error) error {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok && (failure.Code()&0xff == sqliteCorrupt || failure.Code() == sqliteNotADatabase) {
		s.markDamaged(failure.Error())
	}
	return err
}

func (s *Store) markDamaged(cause string) {
	if !s.damaged.Swap(true) {
		slog.Error(ErrDamaged.Error(), "cause", cause)
	}
}

// Fault words the damage that has been found, or gives "".
func (s *Store) Fault() string {
	if s.damaged.Load() {
		return ErrDamaged.Error()
	}
	return ""
}

// CheckIntegrity reads every page of a SQLite file, on a connection that has none of them in its cache.
func (s *Store) CheckIntegrity(ctx context.Context) error {
	if s.postgres {
		return nil
	}
	db, err := readSQLiteFile(s.sqlitePath())
	if err != nil {
		return err
	}
	defer db.Close()
	var verdict string
	err = s.noteDamage(db.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict))
	if err == nil && verdict != "ok" {
		s.markDamaged(verdict)
	}
	if s.damaged.Load() {
		return ErrDamaged
	}
	return err
}
