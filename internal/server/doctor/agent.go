package doctor

import (
	"context"
	"fmt"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/version"
	"argosy.example/argosy/internal/store"
)

func (d Doctor) checkAgent(ctx context.Context, r *report, cluster string, link store.ClusterLink) {
	agent, since := link.Agent, link.Agent.Since.UTC().Format(time.DateTime+" UTC")
	install := "argosy cluster install " + cluster
	switch {
	case agent.State == fleet.AgentWaiting:
		r.add("connected", api.CheckWarning, "It has a token, and has never used it.", "Install it: "+install)
		return
	case agent.State == fleet.AgentLost:
		r.add("connected", api.CheckFailed, "It has been lost since "+since+".",
			"Check that its pod runs and can reach Argosy, and read its log. If its token is rejected: "+install)
		return
	case d.Clusters == nil:
		r.add("connected", api.CheckWarning, "It was connected when last recorded; only a server can try its tunnel.",
			"Ask a running server: argosy doctor, with no --data-dir or --database.")
		return
	}
	r.ok("connected", "It has been connected since %s.", since)
	if agent.Version == version.Version() {
		r.ok("version", "It is %s, as the server is.", agent.Version)
	} else {
		r.add("version", api.CheckWarning, fmt.Sprintf("It is %s, and the server is %s. They still understand each other.",
			agent.Version, version.Version()), "Give it the server's image.")
	}
	if !agent.Kubernetes {
		return
	}
	var facts fleet.ClusterFacts
	client, err := d.Clusters.Client(cluster)
	if err == nil {
		facts, err = client.Facts(ctx)
	}
	if err != nil {
		r.add("kubernetes", api.CheckFailed, failure(ctx, err),
			"Read the agent's log, and check its service account against the manifest of '"+install+"'.")
		return
	}
	r.ok("kubernetes", "Kubernetes %s answers.", facts.KubernetesVersion)
}
