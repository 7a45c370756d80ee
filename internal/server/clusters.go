package server

import (
	"context"
	"sync"

	"argosy.example/argosy/internal/reach"
)

// joinClusters gives the installation its way into clusters.
func (i *installation) joinClusters() {
	i.Reach = reach.New(i.Store, i.Index, i.options.replicaURL())
	i.Connect.Tunnel = i.Reach.Dialer
}

// tendClusters runs all the background work on clusters.
func (i *installation) tendClusters(ctx context.Context) {
	var running sync.WaitGroup
	for _, work := range []func(context.Context){i.Reach.Run, i.owned("survey", i.Reach.Survey)} {
		running.Go(func() { work(ctx) })
	}
	running.Wait()
}
