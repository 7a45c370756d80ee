package faults

import (
	"bufio"
	"database/sql"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
	"argosy.example/argosy/internal/store/storetest"
)

func (p *process) viewer() *client.Client {
	out, _ := p.cli("token", "create", "reader", "--role", "viewer")
	token := regexp.MustCompile(`argosy_\w+`).FindString(out)
	c, err := client.New(p.URL, token)
	check(p.t, err)
	return c
}

func TestALockedSQLiteHoldsUpNoReader(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server := newProcess(t, "--data-dir", dir).start()
	synced, viewer := newSyncs(server.connect()), server.viewer()
	db, err := sql.Open("sqlite", "file:"+filepath.Join(dir, "argosy.db")+"?_txlock=immediate&_pragma=busy_timeout(60000)")
	check(t, err)
	defer db.Close()
	lock, err := db.BeginTx(t.Context(), nil)
	check(t, err)

	synced.begin(nil)
	written := make(chan error, 1)
	go func() { written <- server.post("/clusters", api.NewCluster{Name: "during"}) }()
	synced.awaitArgo(t)
	for _, path := range []string{"/services", "/runs", "/services/eu/argocd/web/pods"} {
		check(t, viewer.Do(t.Context(), http.MethodGet, path, nil, nil, nil))
	}
	if len(written) > 0 {
		t.Errorf("the reads waited as long as a write, which gave %v", <-written)
	}
	check(t, lock.Rollback())
	if err := <-written; (err == nil) != (len(server.missingClusters([]string{"during"})) == 0) {
		t.Errorf("the write gave %v, which is not what happened", err)
	}
	synced.awaitRecorded(server)
}

func TestAStalledPostgreSQLIsNamedToThoseItCannotRecognise(t *testing.T) {
	t.Parallel()
	url := storetest.PostgresURL(t)
	viewer := replica(t, url).viewer()
	stall, err := openDatabase(t, url).BeginTx(t.Context(), nil)
	check(t, err)
	_, err = stall.ExecContext(t.Context(), `LOCK api_tokens`)
	check(t, err)
	Refused(t, viewer.Do(t.Context(), http.MethodGet, "/services", nil, nil, nil), fleet.Unavailable, "database does not answer")
	check(t, stall.Rollback())
	check(t, viewer.Do(t.Context(), http.MethodGet, "/services", nil, nil, nil))
}

func TestASkewedArgoCDLosesNoRunAndRaisesNoAlarm(t *testing.T) {
	t.Parallel()
	for _, skew := range []time.Duration{-26 * time.Hour, 26 * time.Hour} {
		server, argo := newProcess(t, "--data-dir", t.TempDir()).start(), StartArgo(t, sim.Options{ClockSkew: skew, LogInterval: -1})
		for _, name := range apps {
			argo.Add(sim.App(name))
		}
		server.add(argo, api.InstanceChange{})
		synced := newSyncs(argo)
		for _, through := range []*process{nil, server} {
			synced.begin(through)
			synced.awaitRecorded(server)
		}
		if out, status := server.cli("rollback", "web", "--yes", "--wait", "--settle", "0", "--timeout", "1m"); status != 0 {
			t.Errorf("off by %s, a rollback gave %s", skew, out)
		}
		argo.Push("api", "Crash", func(w *sim.Workload) { w.Cause = sim.CrashLoop })
		if out, status := server.cli("sync", "api", "--yes", "--wait", "--settle", "0", "--timeout", "1m"); status != 1 || !strings.Contains(out, "Degraded") {
			t.Errorf("off by %s, a bad sync gave %s", skew, out)
		}
		check(t, server.post("/instances/eu/refresh", nil))
		// The alert not-reconciled compares these two.
		if i := get[fleet.Instance](server, "/instances/eu"); i.SeenAt.Sub(i.ReconciledAt).Abs() > 5*time.Minute {
			t.Errorf("off by %s, it was seen at %s and reconciled at %s", skew, i.SeenAt, i.ReconciledAt)
		}
	}
}

// freeze asks for a path, and reads no more than the reply's head.
func (p *process) freeze(path string) (*http.Response, net.Conn) {
	dialer := net.Dialer{Control: func(_, _ string, raw syscall.RawConn) error {
		return raw.Control(func(fd uintptr) { _ = syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVBUF, 64<<10) })
	}}
	conn, err := dialer.DialContext(p.t.Context(), "tcp", strings.TrimPrefix(p.URL, "http://"))
	check(p.t, err)
	p.t.Cleanup(func() { _ = conn.Close() })
	fmt.Fprintf(conn, "GET %s%s HTTP/1.1\r\nHost: argosy\r\nAuthorization: Bearer %s\r\n\r\n", api.Prefix, path, AdminToken)
	reply, err := http.ReadResponse(bufio.NewReader(conn), nil)
	check(p.t, err)
	return reply, conn
}

// holds reports whether the server still has its end of a connection open.
func (p *process) holds(conn net.Conn) bool {
	table, err := os.ReadFile(fmt.Sprintf("/proc/%d/net/tcp", p.command.Process.Pid))
	check(p.t, err)
	const established = "01"
	port := func(address net.Addr) int { return address.(*net.TCPAddr).Port }
	return strings.Contains(string(table), fmt.Sprintf(":%04X 0100007F:%04X %s", port(conn.RemoteAddr()), port(conn.LocalAddr()), established))
}

func TestABrowserThatStopsReadingHoldsUpNobodyAndIsDropped(t *testing.T) {
	t.Parallel()
	server := newProcess(t, "--data-dir", t.TempDir()).start()
	argo := server.connect()
	frozen := map[string]net.Conn{}
	var bodies []io.Reader
	freeze := func(path string) {
		reply, conn := server.freeze(path) //nolint:bodyclose // its connection is closed
		if frozen[path], bodies = conn, append(bodies, reply.Body); reply.StatusCode != http.StatusOK || !server.holds(conn) {
			t.Fatalf("%s gave %s", path, reply.Status)
		}
	}
	freeze("/stream")
	freeze("/services/eu/argocd/web/logs?follow=true")
	// Each gets more than the kernel will hold for it.
	for n := range 10 {
		app := sim.App(fmt.Sprint("large", n))
		app.Metadata.Labels = map[string]string{"padding": strings.Repeat("x", 700<<10)}
		argo.Add(app)
	}
	for range 130 {
		argo.Log("web", argo.Pods("web")[0], strings.Repeat("x", 60<<10))
	}
	Eventually(t, "the large services", func() (int, bool) {
		n := get[api.List[fleet.Service]](server, "/services?limit=1").Total
		return n, n == len(apps)+10
	})
	freeze("/services")

	if out, _ := server.cli("logs", "web", "--tail", "1"); len(out) < 60<<10 {
		t.Errorf("another reader of the log got %.200s", out)
	}
	synced := newSyncs(argo)
	synced.begin(server)
	synced.awaitRecorded(server)
	for path, conn := range frozen {
		Eventually(t, path+" to be dropped", func() (any, bool) {
			time.Sleep(200 * time.Millisecond)
			return nil, !server.holds(conn)
		})
	}
	for _, body := range bodies {
		if _, err := io.Copy(io.Discard, body); err == nil {
			t.Error("a reply that was cut short reads as whole")
		}
	}
}
