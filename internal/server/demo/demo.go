// Package demo runs a believable, changing fleet on simulated Argo CD servers, for `serve --demo`.
package demo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"sync"
	"time"

	"argosy.example/argosy/internal/argocd/sim"
)

// ProductionLabel is the Argo CD cluster label that marks the demo's production clusters.
const ProductionLabel = "environment=production"

// Instance is one simulated Argo CD, and how to connect to it.
type Instance struct {
	Name, Title, URL, Token string
	// Cluster names its host cluster.
	Cluster string
	// Server is for tests that want to change it.
	Server *sim.Server
}

// Fleet is a running demo.
type Fleet struct {
	Instances []Instance
	Clusters  []Cluster

	world   *world
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Start serves the demo on loopback until ctx ends or Close is called.
func Start(ctx context.Context) (*Fleet, error) {
	ctx, stop := context.WithCancel(ctx)
	w := &world{random: rand.New(rand.NewPCG(7, 420)), now: time.Now()} // The same fleet every time.
	f := &Fleet{world: w, stop: stop}
	for _, site := range w.build() {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		if err != nil {
			f.Close()
			return nil, fmt.Errorf("starting the demo's Argo CD: %w", err)
		}
		server := &http.Server{Handler: site.argo, ReadHeaderTimeout: 10 * time.Second}
		f.running.Go(func() { _ = server.Serve(listener) })
		f.running.Go(func() {
			<-ctx.Done()
			site.argo.Close()
			_ = server.Close()
		})
		f.Instances = append(f.Instances, Instance{Name: site.name, Title: site.title, Cluster: site.clusters[0].name,
			URL: "http://" + listener.Addr().String(), Token: site.argo.Token(sim.Operator), Server: site.argo})
		f.Clusters = append(f.Clusters, site.reachable("http://"+listener.Addr().String())...)
	}
	f.running.Go(func() { w.keepReleasing(ctx) })
	return f, nil
}

// Close stops the demo and waits for it.
func (f *Fleet) Close() {
	f.stop()
	f.running.Wait()
}
