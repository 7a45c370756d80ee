package server

import (
	"argosy.example/argosy/internal/cluster"
	"argosy.example/argosy/internal/cluster/access"
	"argosy.example/argosy/internal/cluster/provisioning"
	"argosy.example/argosy/internal/history/metrics"
)

// joinClusters gives the installation its way into clusters.
func (i *installation) joinClusters() {
	i.Clusters = access.New(i.Store, i.Index, i.options.replica)
	i.ClusterManager = cluster.New(i.Store, i.Index, i.Registry, i.Clusters)
	i.Registry.Tunnel, i.Inspect.Cluster = i.Clusters.Dialer, i.Clusters.ClientFor
	i.Provisioning, i.Usage = provisioning.New(i.Store, i.Index), metrics.NewUsageHistory()
}
