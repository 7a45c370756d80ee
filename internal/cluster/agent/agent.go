package agent

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/yamux"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/loop"
	"argosy.example/argosy/internal/lib/version"
)

const (
	firstRetry = time.Second
	lastRetry  = 10 * time.Second
	// steadyAfter is how long a tunnel must have lasted for the back-off to start over.
	steadyAfter = 10 * time.Second
)

// Agent is the cluster's end of the tunnel.
type Agent struct {
	// Server is Argosy's URL, with its sub-path if it has one.
	Server string
	// Token is asked at every attempt, so that a replaced Secret needs no restart.
	Token func() (string, error)
	// Allow holds the only addresses that it dials; see Allowed.
	Allow []string
	// Kubernetes serves the cluster's API, or is nil; see KubernetesProxy.
	Kubernetes http.Handler
	// Header is sent to a gateway in front of the server.
	Header http.Header
	// Transport reaches the server; see NewTransport.
	Transport http.RoundTripper
	Log       *slog.Logger
}

// Run keeps the tunnel open until ctx ends.
func (a *Agent) Run(ctx context.Context) {
	if a.Kubernetes == nil {
		a.Log.Warn("No access to Kubernetes, so no pod metrics, and pods, events, logs and shells only through Argo CD. Run the agent as a pod with a service account, or give --kubeconfig.")
	}
	if len(a.Allow) == 0 {
		a.Log.Info("No --allow is given, so no Argo CD can be reached through this agent.")
	}
	var lastFailure string
	backoff := loop.NewBackoff(firstRetry, lastRetry)
	for {
		session, err := a.connect(ctx)
		if err == nil {
			a.Log.Info("Connected", "server", a.Server, "protocol", Protocol, "allow", strings.Join(a.Allow, ","), "kubernetes", a.Kubernetes != nil)
			start := time.Now()
			err, lastFailure = a.serve(ctx, session), ""
			if time.Since(start) > steadyAfter {
				backoff.Reset()
			}
		}
		if ctx.Err() != nil {
			return
		}
		if err.Error() != lastFailure {
			lastFailure = err.Error()
			a.Log.Warn("Not connected; trying again", "server", a.Server, "error", lastFailure)
		}
		if !backoff.Wait(ctx) {
			return
		}
	}
}

func (a *Agent) hello() fleet.AgentHello {
	return fleet.AgentHello{Protocol: Protocol, Version: version.Version(), Allow: a.Allow, Kubernetes: a.Kubernetes != nil}
}

func (a *Agent) serve(ctx context.Context, session *yamux.Session) error {
	var streams sync.WaitGroup
	defer streams.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = session.Close() })
	for {
		stream, err := session.AcceptStream()
		if err != nil {
			return fmt.Errorf("the tunnel ended: %w", err)
		}
		streams.Go(func() { a.carry(ctx, streamConn{stream}) })
	}
}

func (a *Agent) carry(ctx context.Context, stream net.Conn) {
	defer stream.Close()
	var target Target
	if readLine(stream, &target) != nil {
		return
	}
	refuse := func(format string, args ...any) {
		_ = writeLine(stream, verdict{Refusal: fmt.Sprintf(format, args...)})
	}
	switch address := strings.ToLower(target.Address); {
	case target.Kubernetes && a.Kubernetes == nil:
		refuse("the agent has no access to Kubernetes. Run it as a pod with a service account.")
	case target.Kubernetes:
		if writeLine(stream, verdict{}) == nil {
			serveOne(ctx, stream, a.Kubernetes)
		}
	case address == "":
		refuse("the agent does not know this kind of request. Upgrade it.")
	case !slices.Contains(a.Allow, address):
		a.Log.Warn("Refused an address that is not allowed", "address", address)
		refuse("the agent refused %s, which is not allowed. Add the URL to its --allow.", address)
	default:
		upstream, err := (&net.Dialer{Timeout: dialTimeout, KeepAlive: 15 * time.Second}).DialContext(ctx, "tcp", address)
		if err != nil {
			refuse("the agent could not connect to %s (%s). Check the address, and any network policy.", address, err)
			return
		}
		defer context.AfterFunc(ctx, func() { _ = upstream.Close() })()
		_ = writeLine(stream, verdict{}) // Join meets the same failure
		Join(stream, upstream)
	}
}
