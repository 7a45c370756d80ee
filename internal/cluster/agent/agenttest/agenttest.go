// Package agenttest runs agents against a test's server.
package agenttest

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"testing"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/cluster/agent"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/server/servertest"
)

// AddCluster adds a staging cluster, and gives its agent's token.
func AddCluster(a *servertest.Argosy, name string) string {
	servertest.Must[fleet.Cluster](a, http.MethodPost, "/clusters", api.NewCluster{Name: name})
	return NewToken(a, name)
}

// NewToken replaces a cluster's agent token.
func NewToken(a *servertest.Argosy, cluster string) string {
	return servertest.Must[api.AgentToken](a, http.MethodPost, "/clusters/"+cluster+"/token", nil).Token
}

// New makes an agent that carries the given URLs.
func New(tb testing.TB, server, token string, allow ...string) *agent.Agent {
	tb.Helper()
	addresses, err := agent.Allowed(allow)
	if err != nil {
		tb.Fatal(err)
	}
	return &agent.Agent{
		Server: server, Token: func() (string, error) { return token, nil }, Allow: addresses,
		Transport: &http.Transport{DisableKeepAlives: true}, Log: slog.New(slog.DiscardHandler),
	}
}

// Run runs an agent until stop is called or the test ends.
func Run(tb testing.TB, running *agent.Agent) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var done sync.WaitGroup
	done.Go(func() { running.Run(ctx) })
	stop = func() {
		cancel()
		done.Wait()
	}
	tb.Cleanup(stop)
	return stop
}

// Await waits for the state of a cluster's agent.
func Await(tb testing.TB, a *servertest.Argosy, cluster string, state fleet.AgentState) fleet.Cluster {
	tb.Helper()
	return servertest.Eventually(tb, "the agent of "+cluster+" to be "+string(state), func() (fleet.Cluster, bool) {
		found := servertest.Get[fleet.Cluster](a, "/clusters/"+cluster)
		return found, found.Agent != nil && found.Agent.State == state
	})
}
