package faults

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text/texttest"
	. "argosy.example/argosy/internal/server/servertest"
)

// memoryAllowance is what a process may take, in KiB, on top of what it has when idle.
func memoryAllowance() uint64 {
	if build, _ := debug.ReadBuildInfo(); slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return 2 << 20 // the detector keeps several bytes for each
	}
	return 256 << 10
}

// kibibytes reads a figure such as VmData.
func (p *process) kibibytes(name string) uint64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.command.Process.Pid))
	check(p.t, err)
	n, err := strconv.ParseUint(string(regexp.MustCompile(name + `:\s*(\d+)`).FindSubmatch(status)[1]), 10, 64)
	check(p.t, err)
	return n
}

func TestEachLimitIsARefusalUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	server, argo := newProcess(t, "--data-dir", t.TempDir(), "--max-streams", "2").start(), StartArgo(t, sim.Options{})
	argo.Add(sim.App("web"))
	var endlessPath atomic.Value
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != endlessPath.Load() {
			argo.ServeHTTP(w, r)
			return
		}
		piece := []byte(strings.Repeat("x", 1<<20))
		for _, err := io.WriteString(w, `{"items":[{"x":"`); err == nil; {
			_, err = w.Write(piece)
		}
	}))
	t.Cleanup(func() {
		argo.Close()
		gateway.Close()
	})
	server.add(&Argo{Server: argo.Server, URL: gateway.URL}, api.InstanceChange{})
	limit := server.kibibytes("VmData") + memoryAllowance()
	check(t, unix.Prlimit(server.command.Process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: limit << 10, Max: limit << 10}, nil))
	read := func(path string, query url.Values) error {
		return server.Do(t.Context(), http.MethodGet, path, query, nil, nil)
	}
	const web = "/services/eu/argocd/web"

	Refused(t, server.post("/clusters", api.NewCluster{Name: "big", Kubeconfig: strings.Repeat("x", 1<<20)}), fleet.Invalid, "too large")
	Refused(t, server.post("/clusters", api.NewCluster{Name: "big", Kubeconfig: strings.Repeat("x", 600<<10)}), fleet.Invalid, "512 KiB")
	Refused(t, server.post("/clusters", api.NewCluster{Name: "bomb", Kubeconfig: texttest.AliasBomb()}), fleet.Invalid, "aliases")
	Refused(t, server.post("/clusters", api.NewCluster{Name: "deep", Kubeconfig: strings.Repeat("[", 100_000)}), fleet.Invalid, "not a kubeconfig")
	Refused(t, read("/services", url.Values{"search": {strings.Repeat("x", 201)}}), fleet.Invalid, "200")
	Refused(t, read(web+"/logs", url.Values{"grep": {strings.Repeat("x", 1001)}}), fleet.Invalid, "1000")
	Refused(t, read(web+"/logs", url.Values{"grep": {strings.Repeat(".{0,999}", 100)}}), fleet.Invalid, "2000 parts")

	endlessPath.Store(sim.ListPath + "/web")
	Refused(t, read(web+"/rollback-plan", nil), fleet.Unavailable, "16 MiB")
	endlessPath.Store(sim.WatchPath)
	lists := argo.Requests(sim.ListPath)
	argo.DropWatches()
	Eventually(t, "a list to stand in for the watch", func() (int, bool) { n := argo.Requests(sim.ListPath); return n, n > lists })
	endlessPath.Store(sim.ListPath)
	check(t, server.post("/instances/eu/refresh", nil))
	if instance := get[fleet.Instance](server, "/instances/eu"); !strings.Contains(instance.Error, "16 MiB") || instance.Services != 1 {
		t.Errorf("got %+v", instance)
	}
	endlessPath.Store("")

	for range 2 {
		stream, err := server.Open(t.Context(), http.MethodGet, "/stream", nil, nil)
		check(t, err)
		t.Cleanup(func() { _ = stream.Close() })
	}
	Refused(t, read("/stream", nil), fleet.TooMany, "--max-streams")
	check(t, server.post("/instances/eu/refresh", nil))
	server.awaitCurrent()
	t.Logf("the server peaked at %d MiB", server.kibibytes("VmHWM")>>10)

	for content, want := range map[string]string{
		texttest.AliasBomb(): "aliases", strings.Repeat("[", 100_000): "depth", "a: &a [*a]": "aliases", strings.Repeat("#", 5<<20): "4 MiB",
		"a: [" + strings.Repeat("1,", 2<<20-10) + "]": "200,000 values", "a: {" + strings.Repeat("1,", 399_000) + "}": "200,000 values",
	} {
		dir := t.TempDir()
		check(t, os.Mkdir(filepath.Join(dir, "clusters"), 0o700))
		check(t, os.WriteFile(filepath.Join(dir, "clusters", "a.yaml"), []byte(content), 0o600))
		validate := exec.CommandContext(t.Context(), "sh", "-c", fmt.Sprintf(`ulimit -d %d && exec "$@"`, limit), "sh", server.command.Path, "validate", "--path", dir)
		validate.Env = []string{asArgosy + "=1", "GORACE=atexit_sleep_ms=0"}
		if out, _ := validate.CombinedOutput(); validate.ProcessState.ExitCode() != 1 || !strings.Contains(string(out), want) {
			t.Errorf("%.20q gave %.300s", content, out)
		}
	}
}
