package faults

import (
	"database/sql"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
	"argosy.example/argosy/internal/store/storetest"
)

func openDatabase(t *testing.T, url string) *sql.DB {
	db, err := sql.Open("pgx", url)
	check(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func number(t *testing.T, db *sql.DB, query string) (n int64) {
	t.Helper()
	check(t, db.QueryRowContext(t.Context(), query).Scan(&n))
	return n
}

const (
	leaseEpoch = `SELECT epoch FROM leases WHERE name = 'instance/eu'`
	// leaseLeft is in milliseconds, by the database's own clock.
	leaseLeft = `SELECT max(expires_at) - (extract(epoch FROM clock_timestamp()) * 1000)::bigint FROM leases`
)

func TestReplicasAreKilledInTurnDuringSyncs(t *testing.T) {
	t.Parallel()
	url := storetest.PostgresURL(t)
	db, owner := openDatabase(t, url), replica(t, url)
	argo := owner.connect()
	peer, synced := replica(t, url), newSyncs(argo)
	for turn := range 2 {
		epoch, resume := number(t, db, leaseEpoch), argo.Hold()
		synced.begin(owner)
		owner.end(syscall.SIGKILL)
		killed := time.Now()
		if left := number(t, db, leaseLeft); left > 15_000 {
			t.Errorf("a dead replica's lease lasts %d ms more, which leaves no time to take over within 20 s", left)
		}
		resume()
		synced.awaitArgo(t)
		synced.begin(peer) // while nobody follows the instance
		synced.awaitRecorded(peer)
		t.Logf("every run was recorded %s after the kill", time.Since(killed))
		if now := number(t, db, leaseEpoch); now <= epoch {
			t.Fatalf("the lease went from epoch %d to %d, so the owner was not the one killed", epoch, now)
		}
		if turn == 0 {
			owner, peer = peer, owner.start()
		}
	}
	if sent := argo.Requests("*/sync"); sent != 4*len(apps) {
		t.Errorf("Argo CD got %d syncs", sent)
	}
}

func TestAPausedOwnerWritesNothingAndLaterOwnsAgain(t *testing.T) {
	t.Parallel()
	url := storetest.PostgresURL(t)
	db, first := openDatabase(t, url), replica(t, url)
	argo := first.connect()
	second, synced := replica(t, url), newSyncs(argo)

	// It is paused with writes queued on the feed's lock, each of which then takes that and sits on it.
	blocker, err := db.BeginTx(t.Context(), nil)
	check(t, err)
	_, err = blocker.ExecContext(t.Context(), `UPDATE feed SET version = version`)
	check(t, err)
	for _, name := range strings.Fields("a b c d e f g h") {
		go func() { _ = first.post("/clusters", api.NewCluster{Name: name}) }()
	}
	Eventually(t, "writes to queue", func() (int64, bool) {
		n := number(t, db, `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`)
		return n, n >= 8
	})
	first.signal(syscall.SIGSTOP)
	check(t, blocker.Rollback())
	// Its watch fills with states that are outdated by the time that it reads them.
	for range 2 {
		synced.begin(nil)
		synced.awaitRecorded(second)
	}
	epoch := number(t, db, leaseEpoch)
	first.signal(syscall.SIGCONT)
	Eventually(t, "the former owner to drop its watch", func() (int, bool) { return argo.Watches(), argo.Watches() == 1 })
	synced.awaitRecorded(first)
	if now := number(t, db, leaseEpoch); now != epoch {
		t.Errorf("the lease went from epoch %d to %d", epoch, now)
	}

	if status := second.end(syscall.SIGTERM); status != 0 {
		t.Errorf("it ended with %d", status)
	}
	synced.begin(nil)
	synced.awaitRecorded(first)
}

func TestShutdownFailsReadinessAndFreesTheLeasesWhileItStillServes(t *testing.T) {
	t.Parallel()
	url := storetest.PostgresURL(t)
	db, owner := openDatabase(t, url), replica(t, url, "--shutdown-delay", "1h")
	synced := newSyncs(owner.connect())
	owner.awaitReadiness(http.StatusOK)
	owner.signal(syscall.SIGTERM)
	owner.awaitReadiness(http.StatusServiceUnavailable)
	Eventually(t, "every lease to be released, not to run out", func() (int64, bool) {
		// One that ran out would have ended 10 s after its last renewal, and so after the signal.
		left := number(t, db, leaseLeft)
		if left > 0 && left < 2000 {
			t.Fatal("a lease was left to run out")
		}
		return left, left <= 0
	})
	peer := replica(t, url)
	synced.begin(owner)
	synced.awaitRecorded(peer)
}

func TestACrashedAndThenAStalledDatabaseAreSurvived(t *testing.T) {
	t.Parallel()
	postgres := storetest.OwnPostgres(t)
	url := postgres.URL("postgres")
	both := []*process{replica(t, url), replica(t, url)}
	synced := newSyncs(both[0].connect())
	both[1].awaitCurrent()
	endure := func(recoverDatabase func() error) {
		synced.begin(nil)
		for _, p := range both {
			p.awaitReadiness(http.StatusServiceUnavailable)
			if services := get[api.List[fleet.Service]](p, "/services"); services.Total != len(apps) {
				t.Errorf("without the database it lists %d services", services.Total)
			}
			if pods := get[api.List[fleet.Pod]](p, "/services/eu/argocd/web/pods"); pods.Total == 0 {
				t.Error("without the database it lists no pods")
			}
		}
		synced.awaitArgo(t)
		check(t, recoverDatabase())
		for _, p := range both {
			p.awaitReadiness(http.StatusOK)
			synced.awaitRecorded(p)
			p.awaitCurrent()
		}
	}
	check(t, postgres.Crash())
	endure(postgres.Start)

	db := openDatabase(t, url)
	var stall *sql.Tx
	Eventually(t, "a lock on every table", func() (any, bool) {
		var err error
		stall, err = db.BeginTx(t.Context(), nil)
		check(t, err)
		if _, err = stall.ExecContext(t.Context(), `DO $$ BEGIN EXECUTE (SELECT 'LOCK ' || string_agg(tablename, ', ') || ' NOWAIT' FROM pg_tables WHERE schemaname = 'public'); END $$`); err != nil {
			_ = stall.Rollback()
		}
		return err, err == nil
	})
	stalled := time.Now()
	endure(func() error {
		time.Sleep(time.Until(stalled.Add(12 * time.Second))) // past the life of every lease
		return stall.Rollback()
	})
	synced.begin(both[1])
	synced.awaitRecorded(both[0])
}

func TestARollingRestartRotatesTheKey(t *testing.T) {
	t.Parallel()
	url, newKey := storetest.PostgresURL(t), "ARGOSY_ENCRYPTION_KEY="+strings.Repeat("ab", 32)
	first, second := replica(t, url), replica(t, url)
	synced := newSyncs(first.connect())
	restart := func(p *process, env ...string) {
		p.end(syscall.SIGTERM)
		p.env = env
		p.start()
	}
	keyCheck := func(p *process) (found api.Check) {
		for _, c := range get[api.List[api.Check]](p, "/checks").Items {
			if c.Name == "key" {
				found = c
			}
		}
		return found
	}
	restart(first, newKey, "ARGOSY_PREVIOUS_ENCRYPTION_KEY="+key)
	check(t, first.Do(t.Context(), http.MethodPatch, "/instances/eu", nil, map[string]string{"token": synced.argo.Token("admin")}, nil))
	synced.begin(first)
	synced.awaitRecorded(second)
	if updated, old := keyCheck(first), keyCheck(second); updated.Result != api.CheckWarning || old.Result != api.CheckOK {
		t.Fatalf("while one replica has only the old key, they say %+v and %+v", updated, old)
	}
	restart(second, first.env...)
	Eventually(t, "the rotation to end", func() (api.Check, bool) {
		c := keyCheck(second)
		return c, c.Result == api.CheckOK
	})
	restart(first, newKey)
	synced.begin(first)
	synced.awaitRecorded(first)

	dir := t.TempDir()
	for _, env := range []string{"ARGOSY_ENCRYPTION_KEY=" + key, "ARGOSY_ENCRYPTION_KEY="} {
		refused := newProcess(t, "--database", url, "--data-dir", dir)
		refused.env = []string{env}
		refused.launch()
		if status := refused.end(0); status != 1 || !strings.Contains(refused.log.String(), "the same on every replica") {
			t.Errorf("with %s it ended with %d", env, status)
		}
	}
	if files, _ := os.ReadDir(dir); len(files) > 0 {
		t.Errorf("a refused replica made %v", files)
	}
}
