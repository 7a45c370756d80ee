package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/database"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store/backup"
)

// A batch of rows ends at either limit.
const (
	batchRows  = 2000
	batchBytes = 4 << 20
)

func dropTables(ctx context.Context, tx *sql.Tx, versions []int64) error {
	tables, err := schemaAfter(ctx, versions)
	if err != nil {
		return err
	}
	names := goose.DefaultTablename
	for _, table := range tables {
		names += `, "` + table.Name + `"`
	}
	return execIn(ctx, tx, `DROP TABLE IF EXISTS `+names)
}

// load fills an empty database: with the schema that the backup had, then its rows, and then the
// migrations since. On SQLite, logs takes the tables of the second file.
func (s *Store) load(ctx context.Context, r *backup.Reader, tx, logs *sql.Tx) (int64, error) {
	tables, err := schemaAfter(ctx, r.Header.Migrations)
	if err != nil {
		return 0, r.Blame(err)
	}
	versions, err := database.NewStore(s.dialect(), goose.DefaultTablename)
	if err != nil {
		return 0, err
	}
	if err := versions.CreateVersionTable(ctx, tx); err != nil {
		return 0, err
	}
	apply := func(list []int64) (err error) {
		for _, version := range list {
			if version > 0 {
				err = runMigration(ctx, tx, s.postgres, version)
			}
			if err == nil {
				err = versions.Insert(ctx, tx, database.InsertRequest{Version: version})
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	if err := apply(append([]int64{0}, r.Header.Migrations...)); err != nil {
		return 0, err
	}
	rows, err := s.loadRows(ctx, r, slices.Clone(tables), tx, logs)
	if err == nil && s.postgres {
		err = advanceSequences(ctx, tx, tables)
	}
	if err == nil {
		err = apply(slices.DeleteFunc(knownVersions(), func(version int64) bool { return slices.Contains(r.Header.Migrations, version) }))
	}
	if err == nil {
		// The processes that the backup saw are not this database's.
		err = execIn(ctx, tx, `DELETE FROM replicas; UPDATE leases SET expires_at = 0; UPDATE instances SET is_current = FALSE`)
	}
	return rows, err
}

// loadRows takes only the tables of the schema, so no name from the file reaches a statement unchecked.
func (s *Store) loadRows(ctx context.Context, r *backup.Reader, due []backup.Table, tx, logs *sql.Tx) (rows int64, err error) {
	var logTables []string
	if logs != nil {
		if logTables, err = tableNames(ctx, logs, false); err != nil {
			return 0, err
		}
	}
	var (
		table backup.Table
		into  *sql.Tx
		batch [][]any
		size  int
	)
	flush := func() error {
		err := s.insertRows(ctx, into, `INSERT INTO "`+table.Name+`" (`+columnList(table)+`)`, ``, batch)
		batch, size = batch[:0], 0
		if err != nil {
			return fmt.Errorf("cannot restore %s: %w; nothing was changed", table.Name, err)
		}
		return nil
	}
	rows, err = r.Read(func(next backup.Table) error {
		if err := flush(); err != nil {
			return err
		}
		at := slices.IndexFunc(due, func(t backup.Table) bool { return t.Name == next.Name && slices.Equal(t.Columns, next.Columns) })
		if at < 0 {
			return fleet.Errorf(fleet.Invalid, "The backup's table %q is not as its format says. Nothing was changed.", next.Name)
		}
		table, into, due = next, tx, slices.Delete(due, at, at+1)
		if slices.Contains(logTables, table.Name) {
			into = logs
		}
		return execIn(ctx, into, `DELETE FROM "`+table.Name+`"`) // what its migration put there
	}, func(values []any, bytes int) error {
		for n, value := range values {
			if text, ok := value.(string); ok {
				values[n] = storable(text)
			}
		}
		batch, size = append(batch, values), size+bytes
		if len(batch) < batchRows && size < batchBytes {
			return nil
		}
		return flush()
	})
	if err != nil {
		return 0, err
	}
	if len(due) > 0 {
		return 0, fleet.Errorf(fleet.Invalid, "The backup lacks the table %s. Nothing was changed.", due[0].Name)
	}
	return rows, flush()
}

// advanceSequences has each key that numbers itself go on after the restored rows.
func advanceSequences(ctx context.Context, tx *sql.Tx, tables []backup.Table) error {
	keys, err := collect(ctx, tx,
		`SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = current_schema() AND is_identity = 'YES'`, nil,
		func(key *[2]string) []any { return []any{&key[0], &key[1]} })
	for _, key := range keys {
		if err == nil && slices.ContainsFunc(tables, func(t backup.Table) bool { return t.Name == key[0] }) {
			err = execIn(ctx, tx, `SELECT setval(pg_get_serial_sequence($1, $2), max("`+key[1]+`")) FROM "`+key[0]+`"`, key[0], key[1])
		}
	}
	return err
}
