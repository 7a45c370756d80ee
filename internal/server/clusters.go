package server

import (
	"argosy.example/argosy/internal/cluster/access"
	"argosy.example/argosy/internal/cluster/provisioning"
	"argosy.example/argosy/internal/history/metrics"
)

// joinClusters gives the installation its way into clusters.
func (i *installation) joinClusters() {
	i.Reach = access.New(i.Store, i.Index, i.options.replica)
	i.Connect.Tunnel, i.Inspect.Cluster = i.Reach.Dialer, i.Reach.ClientFor
	i.Timelines, i.Usage = provisioning.New(i.Store, i.Index), metrics.New()
}
