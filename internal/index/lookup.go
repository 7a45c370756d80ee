package index

import (
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
)

// Cluster finds a cluster, but no unmapped destination.
func (x *Index) Cluster(scope fleet.Scope, name string) (fleet.Cluster, error) {
	for _, cluster := range x.Clusters(scope) {
		if cluster.Name == name && !cluster.Unmapped {
			return cluster, nil
		}
	}
	return fleet.Cluster{}, store.NoSuchCluster(name)
}
