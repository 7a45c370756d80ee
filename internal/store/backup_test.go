package store_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
	"argosy.example/argosy/internal/store/backup"
	"argosy.example/argosy/internal/store/storetest"
)

func refused(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("want %q, got %v", words, err)
	}
}

func rawDatabase(t *testing.T, options store.Options, file string) *sql.DB {
	driver, source := "sqlite", filepath.Join(options.Dir, file)
	if options.DatabaseURL != "" {
		driver, source = "pgx", options.DatabaseURL
	}
	db, err := sql.Open(driver, source)
	check(t, err)
	db.SetMaxIdleConns(0)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func texts(t *testing.T, db *sql.DB, query string) (values []string) {
	t.Helper()
	rows, err := db.QueryContext(t.Context(), query)
	check(t, err)
	defer rows.Close()
	for rows.Next() {
		values = append(values, "")
		check(t, rows.Scan(&values[len(values)-1]))
	}
	check(t, rows.Err())
	return values
}

func backUp(t *testing.T, options store.Options) []byte {
	t.Helper()
	var file bytes.Buffer
	_, err := store.Backup(t.Context(), options, &file)
	check(t, err)
	return file.Bytes()
}

func restore(t *testing.T, options store.Options, file []byte, replace bool) error {
	_, err := store.Restore(t.Context(), options, bytes.NewReader(file), replace)
	return err
}

// rowsOf gives a backup's rows as sorted text, by table.
func rowsOf(t *testing.T, file []byte) map[string][]string {
	r, err := backup.NewReader(bytes.NewReader(file))
	check(t, err)
	defer r.Close()
	tables, name := map[string][]string{}, ""
	_, err = r.Read(func(table backup.Table) error {
		name = table.Name
		return nil
	}, func(values []any, _ int) error {
		tables[name] = append(tables[name], fmt.Sprintf("%#v", values))
		slices.Sort(tables[name])
		return nil
	})
	check(t, err)
	return tables
}

// fill puts a secret in every sealed column, and adds a run and retained logs.
func fill(t *testing.T, s *store.Store) {
	ctx := t.Context()
	check(t, s.SaveServices(ctx, addInstance(t, s, "eu"), []*store.ServiceWrite{write("web", run(1, fleet.Success, "ann"))}))
	check(t, s.SetKubeconfig(ctx, "eu", "planted-kubeconfig", "https://eu.test"))
	check(t, s.AddSealedRule(ctx, "page", "planted-webhook"))
	queued := store.Message{
		Delivery: fleet.Delivery{State: fleet.DeliveryQueued, CreatedAt: noon}, Payload: store.Payload{Body: "planted-body"},
	}
	check(t, s.SaveAlerts(ctx, &store.AlertChanges{Messages: []store.Message{queued}}))
	logs, err := s.OpenLogs(ctx)
	check(t, err)
	check(t, logs.SaveState(ctx, 1, store.LogState{WatchedAt: noon}))
	check(t, logs.Close())
}

// checkFilled reads it all back, and writes again where keys number themselves.
func checkFilled(t *testing.T, options store.Options) {
	t.Helper()
	s, ctx := storetest.Open(t, options), t.Context()
	defer s.Close()
	all := changes(t, s, 0)
	kubeconfig, err := s.OpenKubeconfig("eu", all.Topology.Links["eu"])
	check(t, err)
	rule, err := s.OpenSealedRule(ctx, "page")
	check(t, err)
	messages, err := s.NextMessages(ctx)
	check(t, err)
	logs, err := s.OpenLogs(ctx)
	check(t, err)
	defer logs.Close()
	state, err := logs.State(ctx, 1)
	check(t, err)
	got := fmt.Sprintln(all.Instances[0].Credentials.Token, kubeconfig, rule, messages[0].Payload.Body,
		runsOf(t, s, store.RunQuery{All: true}), state.WatchedAt.Equal(noon))
	if got != "planted-token planted-kubeconfig planted-webhook planted-body 1:success:ann true\n" {
		t.Errorf("got %s", got)
	}
	check(t, s.SaveServices(ctx, addInstance(t, s, "us"), []*store.ServiceWrite{write("api")}))
}

func TestEveryTableSurvivesTheWayThroughBothDatabases(t *testing.T) {
	source := store.Options{DatabaseURL: storetest.PostgresURL(t), Key: storetest.Key}
	fill(t, storetest.Open(t, source))
	// PostgreSQL's own catalogue says which tables there are, and each gets a row of awkward values.
	db := rawDatabase(t, source, "")
	tables := texts(t, db, `SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename NOT IN ('goose_db_version', 'leases', 'replicas')`)
	for _, table := range tables {
		row := texts(t, db, `SELECT CASE data_type WHEN 'text' THEN '''é "a" \ '' || chr(10)' WHEN 'bytea' THEN '''''' WHEN 'boolean' THEN (column_name <> 'is_current')::text ELSE '9007199254740993' END
			FROM information_schema.columns WHERE table_schema = 'public' AND table_name = '`+table+`' ORDER BY ordinal_position`)
		_, err := db.ExecContext(t.Context(), `INSERT INTO `+table+` VALUES (`+strings.Join(row, ", ")+`)`)
		check(t, err)
	}
	file := backUp(t, source)
	want := rowsOf(t, file)
	if all := fmt.Sprint(want); strings.Contains(all, "planted") ||
		strings.Contains(all, strings.Trim(strings.TrimPrefix(fmt.Sprintf("%#v", []byte("planted")), "[]byte"), "{}")) {
		t.Error("a secret is in the backup in clear")
	}
	last := store.Options{DatabaseURL: storetest.PostgresURL(t)}
	for _, target := range []store.Options{{Dir: t.TempDir()}, last} {
		check(t, restore(t, target, file, false))
		file = backUp(t, target)
		if diff := cmp.Diff(want, rowsOf(t, file)); diff != "" {
			t.Error(diff)
		}
	}
	for _, table := range tables {
		query := `SELECT t::text FROM ` + table + ` t ORDER BY 1`
		if diff := cmp.Diff(texts(t, db, query), texts(t, rawDatabase(t, last, ""), query)); diff != "" {
			t.Errorf("%s: %s", table, diff)
		}
	}
}

func TestABackupOfTheFirstFormatRestoresThroughMigrations(t *testing.T) {
	file, err := os.ReadFile("testdata/format-1.backup")
	check(t, err)
	storetest.EachDatabase(t, func(t *testing.T, options store.Options) {
		check(t, restore(t, options, file, false))
		checkFilled(t, options)
	})
}

func TestABackupIsOfOneMomentWhileTheServerWrites(t *testing.T) {
	storetest.EachDatabase(t, func(t *testing.T, options store.Options) {
		s := storetest.Open(t, options)
		instance := addInstance(t, s, "eu")
		var writing sync.WaitGroup
		defer writing.Wait()
		writing.Go(func() {
			for n := range 150 {
				_ = s.SaveServices(t.Context(), instance, []*store.ServiceWrite{write(fmt.Sprint("app", n), run(1, fleet.Success, "ann"))})
			}
		})
		for range 5 {
			if rows := rowsOf(t, backUp(t, options)); len(rows["services"]) != len(rows["runs"]) {
				t.Errorf("%d services have %d runs", len(rows["services"]), len(rows["runs"]))
			}
		}
	})
}

func TestARefusedRestoreChangesNothing(t *testing.T) {
	storetest.EachDatabase(t, func(t *testing.T, options store.Options) {
		s := storetest.Open(t, options)
		fill(t, s)
		file := backUp(t, options)
		check(t, s.AddCluster(t.Context(), "later", fleet.ClassStaging))
		before := rowsOf(t, backUp(t, options))
		refused(t, restore(t, options, file, true), "A server is using")
		check(t, s.Close())
		refused(t, restore(t, options, file, false), "--force")
		wrong := options
		wrong.Key = bytes.Repeat([]byte{9}, store.KeySize)
		refused(t, restore(t, wrong, file, true), store.KeyID(options.Key))
		refused(t, restore(t, options, file[:len(file)-1], true), "cut off or damaged")
		refused(t, restore(t, options, []byte("SQLite format 3\x00"), true), "not a file that")
		var newer bytes.Buffer
		w, err := backup.NewWriter(&newer, backup.Header{Migrations: []int64{1, 9999}})
		check(t, err)
		_, err = w.Finish()
		check(t, err)
		refused(t, restore(t, options, newer.Bytes(), true), "newer Argosy")
		if diff := cmp.Diff(before, rowsOf(t, backUp(t, options))); diff != "" {
			t.Fatal(diff)
		}
		check(t, restore(t, options, file, true))
		if diff := cmp.Diff(rowsOf(t, file), rowsOf(t, backUp(t, options))); diff != "" {
			t.Error(diff)
		}
		checkFilled(t, options)
	})
}

func TestRetainedLogsAloneAreNotReplacedUnasked(t *testing.T) {
	options := store.Options{Dir: t.TempDir(), Key: storetest.Key}
	s := storetest.Open(t, options)
	fill(t, s)
	check(t, s.Close())
	file := backUp(t, options)
	check(t, os.Remove(filepath.Join(options.Dir, "argosy.db")))
	refused(t, restore(t, options, file, false), "--force")
	check(t, restore(t, options, file, true))
	checkFilled(t, options)
}

func TestEveryCutAndEveryChangedByteOfABackupIsNoticed(t *testing.T) {
	file, err := os.ReadFile("testdata/format-1.backup")
	check(t, err)
	isWhole := func(file []byte) bool {
		var passed bytes.Buffer
		_, err := store.CopyBackup(&passed, bytes.NewReader(file))
		if err == nil && !bytes.Equal(passed.Bytes(), file) {
			t.Error("the copy differs")
		}
		return err == nil
	}
	if !isWhole(file) || isWhole(slices.Concat(file, []byte("more"))) {
		t.Fatal("only the file as written is whole")
	}
	for at := len(file) - 1; at >= 0; at -= 3 {
		changed := slices.Clone(file)
		changed[at] ^= 0xff
		if isWhole(file[:at]) || isWhole(changed) {
			t.Errorf("damage at byte %d passes", at)
		}
	}
}

func TestARestoreThatCrashedBetweenItsFilesIsFinished(t *testing.T) {
	options, whole := store.Options{Dir: t.TempDir(), Key: storetest.Key}, t.TempDir()
	check(t, storetest.Open(t, options).Close())
	s := storetest.Open(t, store.Options{Dir: whole, Key: storetest.Key})
	fill(t, s)
	check(t, s.Close())
	check(t, os.Rename(filepath.Join(whole, "logs.db"), filepath.Join(options.Dir, "logs.db")))
	check(t, os.Rename(whole, filepath.Join(options.Dir, "restore.whole")))
	checkFilled(t, options)
}

func TestAStrangersOrANewerDatabaseIsRefusedUntouched(t *testing.T) {
	file, err := os.ReadFile("testdata/format-1.backup")
	check(t, err)
	for words, statement := range map[string]string{
		"some other program": `CREATE TABLE orders (id BIGINT)`,
		"newer Argosy":       `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`,
	} {
		storetest.EachDatabase(t, func(t *testing.T, options store.Options) {
			if words == "newer Argosy" {
				check(t, storetest.Open(t, options).Close())
			}
			db := rawDatabase(t, options, "argosy.db")
			_, err := db.ExecContext(t.Context(), statement)
			check(t, err)
			state := func() string {
				if options.DatabaseURL != "" {
					return fmt.Sprint(texts(t, db, `SELECT oid::text FROM pg_class ORDER BY 1`))
				}
				content, err := os.ReadFile(filepath.Join(options.Dir, "argosy.db"))
				check(t, err)
				return string(content)
			}
			before := state()
			_, err = store.Open(t.Context(), options)
			refused(t, err, words)
			_, err = store.Backup(t.Context(), options, io.Discard)
			refused(t, err, words)
			refused(t, restore(t, options, file, true), words)
			if state() != before {
				t.Error("it was changed")
			}
		})
	}
}
