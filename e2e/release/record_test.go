package release

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"argosy.example/argosy/internal/store/storetest"
)

var releaseName = flag.String("record", "", "add this checkout to testdata, as the release of this name")

func TestRecord(t *testing.T) {
	if *releaseName == "" {
		t.Skip("'make record-release' runs it")
	}
	dir := must(filepath.Abs(filepath.Join("testdata", *releaseName)))
	if _, err := os.Stat(dir); err == nil {
		t.Fatalf("%s is recorded already, and a release never changes", *releaseName)
	}
	t.Cleanup(func() {
		if t.Failed() {
			check(os.RemoveAll(dir))
		}
	})
	simulator := filepath.Join(t.TempDir(), "simulator")
	output(t, exec.CommandContext(t.Context(), "go", "build", "-o", simulator, root+"/e2e/simulator"))

	// A first start makes the key, which both databases use.
	sqlite := database{dir: t.TempDir()}
	serve(t, nil, sqlite.flags()...).stop()
	write(filepath.Join(dir, "data", "encryption.key"), must(os.ReadFile(filepath.Join(sqlite.dir, "encryption.key"))))
	key := strings.TrimSpace(keyOf(dir))

	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		s, recorded := fill(t, sqlite, key, simulator)
		s.stop()
		for _, file := range sqliteFiles {
			var packed bytes.Buffer
			writer := gzip.NewWriter(&packed)
			must(writer.Write(must(os.ReadFile(filepath.Join(sqlite.dir, file)))))
			check(writer.Close())
			write(filepath.Join(dir, "data", file+".gz"), packed.Bytes())
		}
		run(t, argosy, "backup", filepath.Join(dir, "argosy.backup"), "--data-dir", sqlite.dir)
		recordReplies(loadDirectory(t, dir).serve(t, newOutside(t, nil), key), recorded, filepath.Join(dir, "sqlite.json"))
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		d := database{t.TempDir(), storetest.PostgresURL(t)}
		_, recorded := fill(t, d, key, simulator)
		initdb := must(filepath.EvalSymlinks(filepath.Join(os.Getenv("ARGOSY_TEST_POSTGRES_BIN"), "initdb")))
		pgDump := filepath.Join(filepath.Dir(initdb), "pg_dump")
		dump := run(t, pgDump, "--inserts", "--no-owner", "--no-privileges", d.url)
		// Comments and psql's own commands go, so that any client can load it.
		write(filepath.Join(dir, "postgres.sql"), regexp.MustCompile(`(?m)^(--.*|\\.*|)\n`).ReplaceAll([]byte(dump), nil))
		recordReplies(loadDump(t, dir).serve(t, newOutside(t, nil), key), recorded, filepath.Join(dir, "postgres.json"))
	})
	write(filepath.Join(dir, "surface.txt"), []byte(strings.Join(slices.Sorted(maps.Keys(readSurface(t))), "\n")+"\n"))
	recordHalfway(t, dir)
}

const (
	shop   = "/services/main/argocd/shop"
	worker = "/services/main/argocd/worker"
	// always is a start for lists that would show only the recent past.
	always = "since=2020-01-01T00:00:00Z"
	never  = "2120-01-01T00:00:00Z"
)

// fill uses a server until every table holds something. A release with a new table adds a step here.
func fill(t *testing.T, d database, key, simulator string) (*server, recording) {
	argo, _ := start(t, command(t, simulator, "-log-interval=-1s"))
	issuer, _ := start(t, command(t, simulator, "-oidc"))
	simulate := func(verb, body string) {
		if status, reply := send(t, http.MethodPost, argo+"/sim/"+verb, body, nil); status != http.StatusOK {
			t.Fatalf("%s: %s", verb, reply)
		}
	}
	o := newOutside(t, httputil.NewSingleHostReverseProxy(must(url.Parse(argo))))
	simulate("cluster", `{"cluster":{"name":"edge","server":"https://edge.test"}}`)
	simulate("add", `{"name":"shop","workload":{"Hook":true}}`)
	simulate("add", `{"name":"worker"}`)

	s := d.serve(t, o, key)
	s.call("POST /instances", `{"name":"main","title":"Café ☕","url":%q,"token":%q,"headers":{"X-Gateway":%q}}`, argoURL, argoToken, gatewaySecret)
	s.await(worker, `"worker"`)
	s.stop()
	time.Sleep(2 * time.Second) // a gap in the history

	// The provider sends people to the public URL, which signIn replaces.
	s = serve(t, []string{
		"HTTP_PROXY=" + o.url, "ARGOSY_ENCRYPTION_KEY=" + key, "ARGOSY_REPLICA_URL=http://127.0.0.1:0",
		"ARGOSY_OIDC_ISSUER=" + issuer, "ARGOSY_OIDC_CLIENT_ID=argosy", "ARGOSY_OIDC_CLIENT_SECRET=the-client-secret",
	}, append(d.flags(), "--public-url", publicURL)...)
	var recorded recording
	s.call("POST /grants", `{"name":"developers","role":"operator","groups":["developers"],"logs":true,"limit":{"instances":["main"]}}`)
	signIn(t, s, issuer)
	recorded.Cookie = adminCookie(t, s)
	recorded.APIToken = as[string](at(s.call("POST /tokens", `{"name":"pipeline","role":"viewer","expiresAt":%q}`, never), "token"))

	// Nothing can listen on port 0.
	s.call("POST /clusters", `{"name":"edge","production":true,"kubeconfig":%q}`, `{"current-context": "c",
		"clusters": [{"name": "c", "cluster": {"server": "https://127.0.0.1:0"}}], "users": [{"name": "c", "user": {"token": "kube-token"}}],
		"contexts": [{"name": "c", "context": {"cluster": "c", "user": "c"}}]}`)
	s.call("PUT /instances/main/destinations", `{"destination":"edge","cluster":"edge"}`)
	s.call("POST /clusters", `{"name":"lab"}`)
	recorded.AgentToken = as[string](at(s.call("POST /clusters/lab/token", ""), "token"))
	s.call("PUT /clusters/lab/reports/first", `{"provider":"command","region":"north","timeline":{"action":"create","commit":"0a1b2c3",
		"startedAt":%[1]q,"finishedAt":%[1]q,"error":"no quota","steps":[{"stage":"create","status":"failed","output":["no quota"]}]}}`,
		time.Now().Format(time.RFC3339))

	s.call("POST /alert-rules", `{"name":"failures","when":"run-failed","receivers":[{"kind":"webhook","url":%q,"secret":%q}]}`, webhookURL, webhookSecret)
	s.call("POST /silences", `{"subject":"main/argocd/worker","reason":"known","until":%q}`, never)
	s.call("PUT /environments/"+environmentOf(s), `{"description":"Où l'on vend","labels":{"team":"shop"}}`)
	s.call("PUT "+shop+"/log-retention", `{"setting":"on"}`)
	simulate("log", `{"name":"shop","lines":["first line","naïve ☕ line"]}`)
	s.await(shop+"/logs?source=retained&format=text&"+always, "first line")

	batch := s.call("POST /batches", `{"kind":"sync","services":["main/argocd/worker"],"reason":"a batch","confirm":true}`)
	s.await(fmt.Sprint("/batches/", at(batch, "id")), `"finishedAt"`)
	simulate("fail", `{"name":"shop","cause":"hook-fails"}`)
	s.await("/alerts", "failures")
	s.call("POST "+worker+"/sync", `{"reason":"by hand","confirm":true}`)
	s.get("/runs")
	s.call("PUT "+shop+"/acknowledgement", `{"note":"being mended","until":%q}`, time.Now().Add(time.Hour).Format(time.RFC3339))

	// Samples come from a troubled service's restarts between two rounds of collecting.
	s.await(worker+"/runs", `"by hand"`)
	time.Sleep(2 * time.Second)
	simulate("fail", `{"name":"worker","cause":"image-pull"}`)
	time.Sleep(17 * time.Second)
	simulate("fail", `{"name":"worker","cause":"crash-loop"}`)
	for deadline := time.Now().Add(30 * time.Second); d.emptyTables(t) != nil; time.Sleep(time.Second) {
		if time.Now().After(deadline) {
			t.Fatalf("nothing has filled %v", d.emptyTables(t))
		}
	}
	return s, recorded
}

func environmentOf(s *server) string {
	return url.PathEscape(as[string](at(s.get(shop), "environmentId")))
}

const publicURL = "http://localhost:7420"

// adminCookie starts a session that, unlike a person's, needs no identity provider later.
func adminCookie(t *testing.T, s *server) string {
	body := strings.NewReader(fmt.Sprintf(`{"token":%q}`, adminToken))
	request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, s.url+"/api/v1/session", body))
	request.Header.Set("Content-Type", "application/json")
	reply, err := http.DefaultClient.Do(request)
	check(err)
	defer reply.Body.Close()
	cookie, _, _ := strings.Cut(reply.Header.Get("Set-Cookie"), ";")
	if cookie == "" {
		t.Fatalf("signing in answered %s", reply.Status)
	}
	return cookie
}

// signIn goes through the identity provider as a browser would.
func signIn(t *testing.T, s *server, issuer string) {
	send(t, http.MethodPost, issuer+"/redirects?url="+publicURL+"/auth/callback", "", nil)
	home := must(url.Parse(s.url))
	jar := must(cookiejar.New(nil))
	browser := &http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	next := must(url.Parse(s.url + "/auth/login"))
	for {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, strings.Replace(next.String(), publicURL, s.url, 1), nil))
		if strings.HasPrefix(next.String(), publicURL) || next.Host == home.Host {
			request.Host = strings.TrimPrefix(publicURL, "http://")
		}
		if next.Path == "/login/username" {
			request.Method = http.MethodPost
			request.URL.RawQuery += "&user=developer&groups=developers"
		}
		reply, err := browser.Do(request)
		check(err)
		check(reply.Body.Close())
		if next.Path == "/auth/callback" {
			return
		}
		next = must(reply.Location())
	}
}

func recordReplies(s *server, recorded recording, file string) {
	paths := []string{
		"/instances", "/instances/main/destinations", "/clusters", "/clusters/lab/timelines", "/environments/" + environmentOf(s),
		"/services", shop, worker, "/runs?" + always, shop + "/logs?source=retained&format=text&" + always, shop + "/log-retention",
		"/timeline?limit=200&" + always, "/audit?" + always, "/batches", "/alert-rules", "/alerts", "/silences", "/deliveries",
		"/tokens", "/grants", "/people", "/sessions?all=true",
	}
	for _, batch := range as[[]any](at(s.get("/batches"), "items")) {
		paths = append(paths, fmt.Sprint("/batches/", at(batch, "id")))
	}
	for _, service := range []string{shop, worker} {
		for _, run := range as[[]any](at(s.get(service+"/runs?"+always), "items")) {
			path := fmt.Sprint(service, "/runs/", at(run, "number"))
			paths = append(paths, path, path+"/hook-logs")
		}
	}
	recorded.Replies = object{}
	for _, path := range paths {
		recorded.Replies[path] = s.get(path)
	}
	// A gap that is still open is this start's own.
	runs := as[object](recorded.Replies["/runs?"+always])
	runs["gaps"] = slices.DeleteFunc(as[[]any](runs["gaps"]), func(gap any) bool { return at(gap, "to") == nil })
	write(file, append(must(json.MarshalIndent(recorded, "", " ")), '\n'))
}
