package server

import (
	"context"
	"sync"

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

// tendClusters runs all the background work on clusters.
func (i *installation) tendClusters(ctx context.Context) {
	var running sync.WaitGroup
	for _, work := range []func(context.Context){
		i.Reach.Run,
		i.owned("survey", i.Reach.Survey),
		i.owned("timelines", i.Timelines.Tend),
		func(ctx context.Context) { i.Usage.Run(ctx, i.Index, i.Reach.Client) },
	} {
		running.Go(func() { work(ctx) })
	}
	running.Wait()
}
