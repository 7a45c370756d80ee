package server

import (
	"argosy.example/argosy/internal/reach"
	"argosy.example/argosy/internal/timeline"
	"argosy.example/argosy/internal/usage"
)

// joinClusters gives the installation its way into clusters.
func (i *installation) joinClusters() {
	i.Reach = reach.New(i.Store, i.Index, i.options.replica)
	i.Connect.Tunnel, i.Inspect.Cluster = i.Reach.Dialer, i.Reach.ClientFor
	i.Timelines, i.Usage = timeline.New(i.Store, i.Index), usage.New()
}
