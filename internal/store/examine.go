package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/pressly/goose/v3"

	"argosy.example/argosy/internal/fleet"
)

// contents is what a database says of itself. An empty one has no versions.
type contents struct {
	versions []int64 // the migrations that it has had
	keyCheck []byte
	keyID    string
}

// snapshot starts a transaction that sees one moment throughout.
func (s *Store) snapshot(ctx context.Context) (*sql.Tx, error) {
	options := &sql.TxOptions{ReadOnly: true}
	if s.postgres {
		options.Isolation = sql.LevelRepeatableRead
	}
	return s.reader.BeginTx(ctx, options)
}

// examine refuses, without a write, a database that this version must not touch.
func (s *Store) examine(ctx context.Context) (found contents, err error) {
	tx, err := s.snapshot(ctx)
	if err == nil {
		defer tx.Rollback() //nolint:errcheck // it only reads
		found, err = s.examineIn(ctx, tx)
	}
	if fleet.CodeOf(err) == fleet.Internal && !s.postgres {
		err = fmt.Errorf("%s cannot be read: %w; if it is damaged, move the argosy.db* and logs.db* files away, and restore a backup",
			s.sqlitePath(), err)
	}
	return found, err
}

func (s *Store) examineIn(ctx context.Context, db querier) (found contents, err error) {
	tables, err := tableNames(ctx, db, s.postgres)
	if err != nil {
		return found, err
	}
	if at := slices.Index(tables, goose.DefaultTablename); at >= 0 {
		tables = slices.Delete(tables, at, at+1)
		if found.versions, err = column[int64](ctx, db,
			`SELECT DISTINCT version_id FROM `+goose.DefaultTablename+` WHERE version_id > 0 ORDER BY 1`); err != nil {
			return found, err
		}
	}
	if len(tables) == 0 && len(found.versions) == 0 {
		return found, nil
	}
	if len(found.versions) == 0 || slices.ContainsFunc([]string{"feed", "settings", "environment_notes"}, func(ours string) bool {
		return !slices.Contains(tables, ours)
	}) {
		return found, fleet.Errorf(fleet.Conflict, "The database belongs to some other program: it has the tables %q. It was left untouched. Give Argosy an empty one.", tables[:min(len(tables), 5)])
	}
	if version, unknown := unknownVersion(found.versions); unknown {
		return found, fleet.Errorf(fleet.Conflict, "The database has format %d, from a newer Argosy; this one reads up to %d. It was left untouched. Run the newer version, or restore an earlier backup into an empty database.",
			version, slices.Max(knownVersions()))
	}
	if found.keyCheck, err = setting(ctx, db, keyCheck); err != nil {
		return found, err
	}
	id, err := setting(ctx, db, keyIDSetting)
	found.keyID = string(id)
	return found, err
}

// tableNames leaves out the tables of the database itself and of its extensions.
func tableNames(ctx context.Context, db querier, postgres bool) ([]string, error) {
	if postgres {
		return column[string](ctx, db, `SELECT relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind IN ('r', 'p') AND nspname = current_schema()
			AND NOT EXISTS (SELECT 1 FROM pg_depend WHERE objid = c.oid AND deptype = 'e') ORDER BY 1`)
	}
	return column[string](ctx, db, `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY rowid`)
}

// column gives the values of a query that has one.
func column[T any](ctx context.Context, db querier, query string, args ...any) ([]T, error) {
	return collect(ctx, db, query, args, func(value *T) []any { return []any{value} })
}

// setting gives nil for one that is not there.
func setting(ctx context.Context, db querier, name string) (value []byte, err error) {
	err = db.QueryRowContext(ctx, `SELECT value FROM settings WHERE name = $1`, name).Scan(&value)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return value, err
}
