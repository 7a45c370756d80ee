package store_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"argosy.example/argosy/internal/store"
	"argosy.example/argosy/internal/store/storetest"
)

func TestSQLiteIsCopiedBeforeAMigrationOrNotMigrated(t *testing.T) {
	options := store.Options{Dir: t.TempDir(), Key: storetest.Key}
	first, err := os.ReadFile("migrations/0001_fleet.sql")
	check(t, err)
	db := rawDatabase(t, options, "argosy.db")
	_, err = db.ExecContext(t.Context(), strings.ReplaceAll(string(first), "{{serial}}", "INTEGER PRIMARY KEY")+`
		CREATE TABLE goose_db_version (id INTEGER PRIMARY KEY, version_id INTEGER NOT NULL, is_applied INTEGER NOT NULL, tstamp TIMESTAMP DEFAULT (datetime('now')));
		INSERT INTO goose_db_version (version_id, is_applied) VALUES (0, 1), (1, 1);
		INSERT INTO clusters VALUES ('eu', 'production')`)
	check(t, err)
	const state = `SELECT name || (SELECT max(version_id) > 1 FROM goose_db_version) FROM clusters`

	copyPath := filepath.Join(options.Dir, "argosy.db.format-1")
	check(t, os.Mkdir(copyPath, 0o700))
	_, err = store.Open(t.Context(), options)
	refused(t, err, "cannot copy the database")
	uncopied := texts(t, db, state)

	check(t, os.Remove(copyPath))
	check(t, storetest.Open(t, options).Close())
	info, err := os.Stat(copyPath)
	check(t, err)
	got := fmt.Sprint(uncopied, texts(t, rawDatabase(t, options, "argosy.db.format-1"), state),
		texts(t, db, state), info.Mode())
	if got != "[eu0] [eu0] [eu1] -rw-------" {
		t.Errorf("without a copy, the copy, the upgraded file and the copy's mode are %s", got)
	}
}
