// Package agent_test measures the tunnel. Linux's /proc gives the memory of processes.
package agent_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/cluster/agent/agenttest"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/server/servertest"
)

func build(b *testing.B) string {
	binary := filepath.Join(b.TempDir(), "argosy")
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-o", binary, "../../cmd/argosy").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	return binary
}

// startAgent runs the agent of the cluster "edge" as a process of its own, and gives its id.
func startAgent(b *testing.B, binary string, argosy *servertest.Argosy, allow string) int {
	command := exec.CommandContext(b.Context(), binary, "agent", "--server", argosy.URL, "--token-file", "-", "--allow", allow)
	command.Env, command.Stdin = []string{}, strings.NewReader(agenttest.AddCluster(argosy, "edge"))
	if err := command.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = command.Wait() })
	agenttest.Await(b, argosy, "edge", fleet.AgentConnected)
	return command.Process.Pid
}

func privateMegabytes(b *testing.B, pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	match := regexp.MustCompile(`RssAnon:\s*(\d+)`).FindSubmatch(status)
	if match == nil {
		b.Skip("this system does not tell a process's memory")
	}
	kilobytes, _ := strconv.ParseFloat(string(match[1]), 64)
	return kilobytes * 1024 / 1e6
}

// BenchmarkImport imports 10,000 applications directly and through an agent, in turns.
func BenchmarkImport(b *testing.B) {
	binary, argo := build(b), servertest.StartArgo(b, sim.Options{})
	argo.Crowd(10_000)
	measure := func(viaAgent bool) float64 {
		argosy := servertest.Start(b)
		defer argosy.Stop()
		startAgent(b, binary, argosy, argo.URL)
		start := time.Now()
		if err := argosy.Add("crowd", argo.URL, argo.Token(sim.Operator), func(c *api.InstanceChange) { c.ViaAgent, c.Cluster = &viaAgent, new("edge") }); err != nil {
			b.Fatal(err)
		}
		for servertest.Get[fleet.Instance](argosy, "/instances/crowd").State != fleet.Connected {
			time.Sleep(25 * time.Millisecond)
		}
		return time.Since(start).Seconds()
	}
	measure(false) // the simulator builds its list once
	var direct, tunnelled []float64
	for range 3 {
		direct, tunnelled = append(direct, measure(false)), append(tunnelled, measure(true))
	}
	slices.Sort(direct)
	slices.Sort(tunnelled)
	b.ReportMetric(direct[1], "direct-s")
	b.ReportMetric(tunnelled[1], "tunnel-s")
	b.ReportMetric(tunnelled[1]/direct[1], "tunnel/direct")
}

// BenchmarkIdleAgent reads the private memory of an agent that carries one watch.
func BenchmarkIdleAgent(b *testing.B) {
	argosy, argo := servertest.Start(b), servertest.StartArgo(b, sim.Options{})
	argo.Populate()
	pid := startAgent(b, build(b), argosy, argo.URL)
	argosy.Connect("main", argo, sim.Operator, func(c *api.InstanceChange) { c.ViaAgent, c.Cluster = new(true), new("edge") })
	time.Sleep(5 * time.Second)
	b.ReportMetric(privateMegabytes(b, pid), "private-MB")
}

// BenchmarkFiveHundredAgents restarts a server under 500 agents, which share its process and cores.
func BenchmarkFiveHundredAgents(b *testing.B) {
	const agents = 500
	argosy := servertest.Start(b)
	for n := range agents {
		agenttest.Run(b, agenttest.New(b, argosy.URL, agenttest.AddCluster(argosy, fmt.Sprintf("cluster-%03d", n))))
	}
	var slowest time.Duration
	awaitAll := func(since time.Time) {
		for connected := 0; connected < agents; time.Sleep(100 * time.Millisecond) {
			asked := time.Now()
			clusters := servertest.Must[api.List[fleet.Cluster]](argosy, http.MethodGet, "/clusters", nil).Items
			slowest = max(slowest, time.Since(asked))
			connected = len(slices.DeleteFunc(clusters, func(c fleet.Cluster) bool {
				return c.Agent.State != fleet.AgentConnected || c.Agent.Since.Before(since)
			}))
			if time.Since(since) > 2*time.Minute {
				b.Fatalf("only %d agents are connected", connected)
			}
		}
	}
	awaitAll(time.Now().Add(-time.Minute))
	argosy.Options.Listen = strings.TrimPrefix(argosy.URL, "http://")
	argosy.Stop()
	time.Sleep(2 * time.Second)
	restarted := time.Now()
	argosy.Restart()
	slowest = 0
	awaitAll(restarted)
	b.ReportMetric(time.Since(restarted).Seconds(), "all-back-s")
	b.ReportMetric(float64(slowest.Milliseconds()), "slowest-list-ms")
}
