package access

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"argosy.example/argosy/internal/auth"
	"argosy.example/argosy/internal/cluster/agent"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/loop"
	"argosy.example/argosy/internal/store"
)

const (
	// gatherFor makes one write of the agents that come or go together, as all do after a restart.
	gatherFor = 100 * time.Millisecond
	heartbeat = 2 * time.Second
)

// localTunnel is a tunnel on this replica.
type localTunnel struct {
	*agent.Tunnel
	tokenHash string
	agent     fleet.Agent
}

// Admit checks an agent's request, and gives the function that holds its tunnel until that or ctx ends.
func (c *Clusters) Admit(ctx context.Context, w http.ResponseWriter, r *http.Request) (func(), error) {
	hash, cluster := auth.Hash(agent.TokenOf(r)), ""
	for name, link := range c.index.Links() {
		if link.TokenHash == hash {
			cluster = name
		}
	}
	if cluster == "" {
		return nil, fleet.Errorf(fleet.Unauthenticated,
			"The token was rejected: it is no cluster's, or has been replaced or revoked. Make one with 'argosy cluster token NAME'.")
	}
	hello, err := agent.HelloOf(r)
	return func() {
		if tunnel, err := agent.Accept(w, r); err == nil {
			c.hold(ctx, cluster, &localTunnel{tunnel, hash, fleet.Agent{AgentHello: hello, State: fleet.AgentConnected, Since: time.Now().UTC()}})
		}
	}, err
}

func (c *Clusters) hold(ctx context.Context, cluster string, h *localTunnel) {
	c.edit(cluster, func(all []*localTunnel) []*localTunnel { return append(all, h) })
	select {
	case <-ctx.Done():
	case <-h.Done():
	}
	c.edit(cluster, func(all []*localTunnel) []*localTunnel {
		return slices.DeleteFunc(all, func(other *localTunnel) bool { return other == h })
	})
	h.Close()
	// A new token has already cleared the store's account of this agent, so record sees no loss.
	if h.tokenHash != c.index.Links()[cluster].TokenHash {
		for _, instance := range c.instancesBehind(cluster) {
			_, _ = c.store.AskRefresh(context.WithoutCancel(ctx), instance) // else its next list finds out
		}
	}
}

func (c *Clusters) edit(cluster string, change func([]*localTunnel) []*localTunnel) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tunnels[cluster] = change(c.tunnels[cluster])
	if len(c.tunnels[cluster]) == 0 {
		delete(c.tunnels, cluster)
	}
	loop.Signal(c.changed)
}

// newest gives the tunnel to use, or nil. One whose token has been revoked is never used.
func (c *Clusters) newest(cluster string) *localTunnel {
	hash := c.index.Links()[cluster].TokenHash
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, h := range slices.Backward(c.tunnels[cluster]) {
		if h.tokenHash == hash {
			return h
		}
	}
	return nil
}

func (c *Clusters) closeRevoked() {
	c.mu.Lock()
	defer c.mu.Unlock()
	links := c.index.Links()
	for cluster, all := range c.tunnels {
		for _, h := range all {
			if h.tokenHash != links[cluster].TokenHash {
				go h.Close()
			}
		}
	}
	for cluster := range c.clients {
		if _, exists := links[cluster]; !exists {
			delete(c.clients, cluster)
		}
	}
}

// Run keeps the store's account of the agents true, until ctx ends. Every replica runs it.
func (c *Clusters) Run(ctx context.Context) {
	loop.Periodic{Task: "record which agents are connected", Interval: heartbeat, Wake: c.changed}.Run(ctx, func(ctx context.Context) error {
		loop.Sleep(ctx, gatherFor)
		c.closeRevoked()
		return c.record(ctx)
	})
}

// record compares the store with this replica's tunnels, so a failed write is made up for by the next.
func (c *Clusters) record(ctx context.Context) (err error) {
	links := c.index.Links() // read first: a replica announces itself before it claims an agent
	var replicas map[string]store.Replica
	if c.store.Shared() {
		if replicas, err = c.store.Announce(ctx, c.self()); err != nil {
			return err
		}
	}
	var changes []store.AgentChange
	var instances []string
	for cluster, link := range links {
		change := store.AgentChange{Cluster: cluster, Before: link, Agent: link.Agent}
		_, holderLives := replicas[link.Replica]
		h, ours := c.newest(cluster), link.Replica == c.id
		reconnected := h != nil && ours && !link.Agent.Since.Equal(h.agent.Since)
		movedHere := h != nil && !ours && (!holderLives || h.agent.Since.After(link.Agent.Since))
		switch {
		case reconnected || movedHere:
			change.Agent, change.Replica = h.agent, c.id
		case h == nil && link.Replica != "" && (ours || !holderLives):
			change.Agent.State, change.Agent.Since = fleet.AgentLost, time.Now().UTC()
		default:
			continue
		}
		slog.Info("Agent "+string(change.Agent.State), "cluster", cluster, "version", change.Agent.Version)
		changes, instances = append(changes, change), append(instances, c.instancesBehind(cluster)...)
	}
	if len(changes) == 0 {
		return nil
	}
	return c.store.SaveAgents(ctx, changes, instances)
}

func (c *Clusters) instancesBehind(cluster string) (names []string) {
	for _, row := range c.index.InstanceRows() {
		if row.Settings.ViaAgent && row.Settings.Cluster == cluster {
			names = append(names, row.Settings.Name)
		}
	}
	return names
}
