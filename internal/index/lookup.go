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

// Environment finds one by its id.
func (x *Index) Environment(scope fleet.Scope, id string) (fleet.Environment, error) {
	for _, environment := range x.Environments(scope, &fleet.Filter{EnvironmentID: []string{id}}) {
		if environment.ID == id {
			return environment, nil
		}
	}
	return fleet.Environment{}, fleet.Errorf(fleet.NotFound, "There is no environment %q. An environment goes with its last service.", id)
}
