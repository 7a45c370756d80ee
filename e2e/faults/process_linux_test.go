package faults

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/cli"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
	"argosy.example/argosy/internal/store/storetest"
)

const asArgosy = "ARGOSY_TEST_AS_ARGOSY"

var key = strings.Repeat("07", 32)

func TestMain(m *testing.M) {
	if os.Getenv(asArgosy) != "" {
		os.Exit(cli.Main())
	}
	_ = flag.Set("test.parallel", "4") // they mostly wait for leases
	storetest.Main(m)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// process is `argosy serve`, and an admin's client of it.
type process struct {
	*client.Client
	t         *testing.T
	args, env []string
	command   *exec.Cmd

	mu  sync.Mutex
	log bytes.Buffer
}

func (p *process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.Write(data)
}

// logged gives the lines so far, each of which must be JSON.
func (p *process) logged() (entries []map[string]any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for line := range strings.Lines(p.log.String()) {
		var entry map[string]any
		if strings.HasSuffix(line, "\n") && json.Unmarshal([]byte(line), &entry) != nil {
			p.t.Errorf("a line of the log is no JSON: %s", line)
		}
		entries = append(entries, entry)
	}
	return entries
}

func newProcess(t *testing.T, args ...string) *process {
	p := &process{t: t, args: args, env: []string{"ARGOSY_ENCRYPTION_KEY=" + key}}
	t.Cleanup(func() {
		p.end(syscall.SIGKILL)
		if p.logged(); t.Failed() {
			t.Log(p.log.String())
		}
	})
	return p
}

// replica starts a server that has no directory in which it could write.
func replica(t *testing.T, database string, args ...string) *process {
	return newProcess(t, append(args, "--database", database, "--data-dir", "/dev/null/none")...).start()
}

func (p *process) launch() {
	self, err := os.Executable()
	check(p.t, err)
	p.command = exec.CommandContext(context.Background(), self, append([]string{"serve", "--listen", "127.0.0.1:0"}, p.args...)...)
	p.command.Env = append([]string{asArgosy + "=1", "ARGOSY_LOG_FORMAT=json", "ARGOSY_ADMIN_TOKEN=" + AdminToken, "TMPDIR=/dev/null", "GOGC=100", "GORACE=atexit_sleep_ms=0"}, p.env...)
	p.command.Stderr = p
	check(p.t, p.command.Start())
}

func (p *process) start() *process {
	p.t.Helper()
	before := len(p.logged())
	p.launch()
	return p.awaitServing(before)
}

// awaitServing passes over the lines that earlier starts have logged.
func (p *process) awaitServing(before int) *process {
	p.t.Helper()
	url := Eventually(p.t, "the server to start", func() (any, bool) {
		for _, entry := range p.logged()[before:] {
			if entry["msg"] == "Argosy is serving" {
				return entry["url"], true
			}
		}
		return nil, false
	})
	var err error
	p.Client, err = client.New(fmt.Sprint(url), AdminToken)
	check(p.t, err)
	return p
}

func (p *process) signal(signal syscall.Signal) { check(p.t, p.command.Process.Signal(signal)) }

// end signals the process, with 0 not at all, and gives its exit status.
func (p *process) end(signal syscall.Signal) int {
	if p.command.ProcessState == nil {
		_ = p.command.Process.Signal(signal)
		_ = p.command.Wait()
	}
	return p.command.ProcessState.ExitCode()
}

func (p *process) post(path string, in any) error {
	return p.Do(p.t.Context(), http.MethodPost, path, nil, in, nil)
}

func get[T any](p *process, path string) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), time.Minute)
	defer cancel()
	out, err := client.Get[T](ctx, p.Client, path, nil)
	check(p.t, err)
	return out
}

func (p *process) readiness() int {
	request, _ := http.NewRequestWithContext(p.t.Context(), http.MethodGet, p.URL+"/readyz", nil)
	reply, err := p.HTTP.Do(request)
	if err != nil {
		return 0
	}
	defer reply.Body.Close()
	return reply.StatusCode
}

func (p *process) awaitReadiness(want int) {
	p.t.Helper()
	Eventually(p.t, fmt.Sprint("/readyz to give ", want), func() (int, bool) {
		status := p.readiness()
		return status, status == want
	})
}

var apps = []string{"web", "api", "db"}

// connect starts an Argo CD with the apps, and has it imported as "eu".
func (p *process) connect() *Argo {
	argo := StartArgo(p.t, sim.Options{LogInterval: -1})
	for _, name := range apps {
		argo.Add(sim.App(name))
	}
	p.add(argo, api.InstanceChange{})
	return argo
}

func (p *process) add(argo *Argo, change api.InstanceChange) {
	p.t.Helper()
	change.URL, change.Token = &argo.URL, new(argo.Token(sim.Operator))
	check(p.t, p.post("/instances", api.NewInstance{Name: "eu", InstanceChange: change}))
	p.awaitCurrent()
}

func (p *process) awaitCurrent() {
	p.t.Helper()
	Eventually(p.t, "the instance to be current", func() (fleet.Instance, bool) {
		instances := get[struct {
			Items []fleet.Instance `json:"items"`
		}](p, "/instances").Items
		if len(instances) == 0 {
			return fleet.Instance{}, false
		}
		return instances[0], instances[0].State == fleet.Connected && !instances[0].Stale
	})
}

// syncs are the revisions that each app has been synced to, in order.
type syncs struct {
	argo      *Argo
	revisions map[string][]string
}

func newSyncs(argo *Argo) *syncs { return &syncs{argo, map[string][]string{}} }

// begin releases every app and starts its sync: through a server, or with nil in Argo CD itself.
func (s *syncs) begin(through *process) {
	var sending errgroup.Group // at once, since each reply waits a while for its run
	for _, name := range apps {
		revision := s.argo.Release(name, fmt.Sprint("9.", len(s.revisions[name])))
		if s.revisions[name] = append(s.revisions[name], revision); through == nil {
			s.argo.Sync(name, "ci")
			continue
		}
		sending.Go(func() error {
			return through.post("/services/eu/argocd/"+name+"/sync", map[string]any{"confirm": true, "revision": revision})
		})
	}
	if through != nil {
		check(through.t, sending.Wait())
	}
}

func (s *syncs) awaitArgo(t *testing.T) {
	t.Helper()
	for _, name := range apps {
		Eventually(t, "Argo CD to end its sync", func() (any, bool) {
			return name, len(s.argo.Get(name).Status.History) > len(s.revisions[name]) && s.argo.Get(name).Operation == nil
		})
	}
}

// awaitRecorded waits until each sync, and the first deployment, is exactly one successful run.
func (s *syncs) awaitRecorded(p *process) {
	p.t.Helper()
	for _, name := range apps {
		var want string
		for n, revision := range s.revisions[name] {
			want = fmt.Sprintf("%d success %s, ", n+2, revision) + want
		}
		Eventually(p.t, "the runs "+want, func() (got string, ok bool) {
			runs := get[api.RunPage](p, "/runs?limit=1000&service="+name).Items
			for _, run := range runs[:max(len(runs)-1, 0)] {
				got += fmt.Sprintf("%d %s %s, ", run.Number, run.Status, run.Revision)
			}
			return got, got == want
		})
	}
	s.awaitArgo(p.t)
}
