package release

import (
	"bytes"
	"compress/gzip"
	"crypto/hmac"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite"

	"argosy.example/argosy/internal/store/storetest"
)

// The stored addresses are reached only through the test's proxy, and these secrets are stored encrypted.
const (
	argoURL       = "http://argocd.test"
	argoToken     = "operator-token"
	gatewaySecret = "the-gateway-secret"
	webhookURL    = "http://hooks.test/the-secret-path"
	webhookSecret = "the-webhook-secret"
)

// A recording is what a release answered from its data, and the credentials that it had given out.
type recording struct {
	APIToken, AgentToken, Cookie string
	Replies                      object // by path
}

// A database is a data directory, or else PostgreSQL.
type database struct{ dir, url string }

func (d database) flags() []string {
	if d.url != "" {
		return []string{"--data-dir", d.dir, "--database", d.url}
	}
	return []string{"--data-dir", d.dir}
}

var sqliteFiles = []string{"argosy.db", "logs.db"}

// countRows gives the size of every table.
func (d database) countRows(t *testing.T) map[string]int {
	counts := map[string]int{}
	count := func(driver, source, listTables string) {
		db := must(sql.Open(driver, source))
		defer db.Close()
		var names string
		check(db.QueryRowContext(t.Context(), listTables).Scan(&names))
		for name := range strings.FieldsSeq(names) {
			var rows int
			check(db.QueryRowContext(t.Context(), "SELECT count(*) FROM "+name).Scan(&rows))
			counts[name] += rows
		}
	}
	if d.url != "" {
		count("pgx", d.url, `SELECT string_agg(tablename, ' ') FROM pg_tables WHERE schemaname = 'public'`)
		return counts
	}
	for _, file := range sqliteFiles {
		count("sqlite", filepath.Join(d.dir, file)+"?_pragma=busy_timeout(10000)",
			`SELECT group_concat(name, ' ') FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'`)
	}
	return counts
}

// ofReplicas names the tables that only running replicas on PostgreSQL fill.
var ofReplicas = []string{"leases", "replicas"}

func (d database) emptyTables(t *testing.T) (empty []string) {
	for table, rows := range d.countRows(t) {
		if rows == 0 && (d.url != "" || !slices.Contains(ofReplicas, table)) {
			empty = append(empty, table)
		}
	}
	return empty
}

func loadDirectory(t *testing.T, release string) database {
	d := database{dir: t.TempDir()}
	write(filepath.Join(d.dir, "encryption.key"), []byte(keyOf(release)))
	for _, file := range sqliteFiles {
		packed := must(os.ReadFile(filepath.Join(release, "data", file+".gz")))
		write(filepath.Join(d.dir, file), must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed))))))
	}
	return d
}

func loadDump(t *testing.T, release string) database {
	d := database{t.TempDir(), storetest.PostgresURL(t)}
	db := must(sql.Open("pgx", d.url))
	defer db.Close()
	must(db.ExecContext(t.Context(), string(must(os.ReadFile(filepath.Join(release, "postgres.sql"))))))
	return d
}

func keyOf(release string) string {
	return string(must(os.ReadFile(filepath.Join(release, "data", "encryption.key"))))
}

// outside is the proxy through which a server reaches its Argo CD and its webhook.
type outside struct {
	url  string
	seen sync.Map // the secrets that arrived whole
}

// newOutside takes nil for an Argo CD that is down.
func newOutside(t *testing.T, argo http.Handler) *outside {
	o := new(outside)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.String() == webhookURL {
			mac := hmac.New(sha256.New, []byte(webhookSecret))
			_, _ = io.Copy(mac, r.Body) // a cut body has the wrong signature
			if r.Header.Get("X-Argosy-Signature") == "sha256="+hex.EncodeToString(mac.Sum(nil)) {
				o.seen.Store(webhookSecret, true)
			}
			return
		}
		o.seen.Store(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), true)
		o.seen.Store(r.Header.Get("X-Gateway"), true)
		if argo == nil {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		argo.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	o.url = proxy.URL
	return o
}

func (d database) serve(t *testing.T, o *outside, key string) *server {
	env := []string{"HTTP_PROXY=" + o.url, "HTTPS_PROXY=" + o.url}
	if key != "" {
		env = append(env, "ARGOSY_ENCRYPTION_KEY="+key)
	}
	return serve(t, env, d.flags()...)
}

func TestStoredDataOpensWhole(t *testing.T) {
	t.Parallel()
	eachRelease(t, func(t *testing.T, release string) {
		key := strings.TrimSpace(keyOf(release))
		t.Run("data directory", func(t *testing.T) {
			t.Parallel()
			d := loadDirectory(t, release)
			opensWhole(t, d, d, "", filepath.Join(release, "sqlite.json"))
		})
		t.Run("PostgreSQL dump", func(t *testing.T) {
			t.Parallel()
			d := loadDump(t, release)
			opensWhole(t, d, d, key, filepath.Join(release, "postgres.json"))
		})
		for name, url := range map[string]string{"SQLite": "", "PostgreSQL": storetest.PostgresURL(t)} {
			t.Run("backup into "+name, func(t *testing.T) {
				t.Parallel()
				d := database{t.TempDir(), url}
				run(t, argosy, append([]string{"restore", filepath.Join(release, "argosy.backup")}, d.flags()...)...)
				opensWhole(t, loadDirectory(t, release), d, key, filepath.Join(release, "sqlite.json"))
			})
		}
	})
}

// shrinking names the tables that lose rows in the ordinary course, and so need only keep some.
var shrinking = []string{"samples", "passes"}

// opensWhole serves d, which holds what the release wrote to original. The key is "" if d's directory has it.
func opensWhole(t *testing.T, original, d database, key, recordingFile string) {
	if empty := original.emptyTables(t); empty != nil {
		t.Fatalf("the release left these tables empty, so they prove nothing: %v", empty)
	}
	before := original.countRows(t)
	var recorded recording
	readJSON(recordingFile, &recorded)
	o := newOutside(t, nil)
	s := d.serve(t, o, key)
	for path, want := range recorded.Replies {
		for _, loss := range losses(path+" $", want, s.get(path)) {
			t.Error(loss)
		}
	}
	for table, rows := range d.countRows(t) { // a table that a migration has replaced shows in the replies
		if slices.Contains(shrinking, table) {
			before[table] = min(before[table], 1)
		}
		if rows < before[table] && !slices.Contains(ofReplicas, table) {
			t.Errorf("the table %s had %d rows, and has %d", table, before[table], rows)
		}
	}

	for name, header := range map[string]http.Header{"API token": bearer(recorded.APIToken), "session": {"Cookie": {recorded.Cookie}}} {
		if status, body := send(t, http.MethodGet, s.url+"/api/v1/services", "", header); status != http.StatusOK {
			t.Errorf("the %s gets %d: %s", name, status, body)
		}
	}
	firstAgent(t, s.url, recorded.AgentToken)
	s.call("POST /alert-rules/failures/test", "")
	for _, secret := range []string{argoToken, gatewaySecret, webhookSecret} {
		eventually(t, secret+" to be decrypted and sent", func() bool {
			_, seen := o.seen.Load(secret)
			return seen
		})
	}
	s.stop()

	// A change of key decrypts every secret, also the kubeconfig, which no proxy sees.
	if key == "" {
		key = strings.TrimSpace(string(must(os.ReadFile(filepath.Join(d.dir, "encryption.key")))))
	}
	rotate := command(t, argosy, append([]string{"key", "rotate"}, d.flags()...)...)
	rotate.Env = append(rotate.Env, "ARGOSY_ENCRYPTION_KEY="+hex.EncodeToString(storetest.Key), "ARGOSY_PREVIOUS_ENCRYPTION_KEY="+key)
	output(t, rotate)
}

// judged matches the fields that are worked out from what is stored, from the clock or from a live
// connection. They differ from start to start, or a later release may correct them.
var judged = regexp.MustCompile(strings.Join([]string{
	`\.(problem|counts|total|next|stale|seenAt|lastUsedAt|acknowledgement|reachError|streams|confirmation)$`,
	`^/instances .*\.(state|stateSince|error|watching|rights|listedAt)$`,
	`^/(services|services/[^/]+/[^/]+/[^/]+) \$(\.items\[\d+\])?\.(status|flags|healthFresh)$`,
	`^/alerts .*\.annotations$`,
}, "|"))

// losses lists what want holds and got lacks. Got may have more fields and items, in any order.
func losses(path string, want, got any) (lost []string) {
	if judged.MatchString(path) {
		return nil
	}
	switch want := want.(type) {
	case object:
		for name, field := range want {
			lost = append(lost, losses(path+"."+name, field, at(got, name))...)
		}
	case []any:
		left := slices.Clone(as[[]any](got))
		for n, item := range want {
			itemPath := fmt.Sprintf("%s[%d]", path, n)
			nearest, fewest := -1, losses(itemPath, item, nil)
			for m, candidate := range left {
				if found := losses(itemPath, item, candidate); len(found) <= len(fewest) {
					nearest, fewest = m, found
				}
			}
			if len(fewest) == 0 && nearest >= 0 {
				left = slices.Delete(left, nearest, nearest+1)
			}
			lost = append(lost, fewest...)
		}
	default:
		if want != nil && want != got {
			lost = append(lost, fmt.Sprintf("%s was %v, and is %v", path, want, got))
		}
	}
	return lost
}
