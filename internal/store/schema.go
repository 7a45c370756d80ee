package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"argosy.example/argosy/internal/store/backup"
)

var kindOfType = map[string]backup.Kind{
	"INTEGER": backup.Integer, "BIGINT": backup.Integer, "DOUBLE PRECISION": backup.Real,
	"BOOLEAN": backup.Boolean, "TEXT": backup.Text, "BYTEA": backup.Bytes,
}

// schemaAfter gives the tables that some migrations make, in the order that they make them. It
// runs them in memory, so no list of tables has to be kept, and a stranger's table is never among them.
func schemaAfter(ctx context.Context, versions []int64) ([]backup.Table, error) {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	defer db.Close()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer tx.Rollback() //nolint:errcheck // nothing is kept
	for _, version := range versions {
		if err := runMigration(ctx, tx, false, version); err != nil {
			return nil, err
		}
	}
	names, err := tableNames(ctx, tx, false)
	if err != nil {
		return nil, err
	}
	tables := make([]backup.Table, len(names))
	for n, name := range names {
		tables[n].Name = name
		err := eachRow(ctx, tx, `SELECT name, upper(type) FROM pragma_table_info($1) ORDER BY cid`, []any{name}, func(rows *sql.Rows) error {
			var column, declared string
			if err := rows.Scan(&column, &declared); err != nil {
				return err
			}
			if kindOfType[declared] == "" {
				return fmt.Errorf("a backup cannot hold %s.%s, of the type %s", name, column, declared)
			}
			tables[n].Columns = append(tables[n].Columns, backup.Column{Name: column, Kind: kindOfType[declared]})
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return tables, nil
}

func columnList(table backup.Table) string {
	names := make([]string, len(table.Columns))
	for n, column := range table.Columns {
		names[n] = `"` + column.Name + `"`
	}
	return strings.Join(names, ", ")
}
