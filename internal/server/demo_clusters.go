package server

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"argosy.example/argosy/internal/auth"
	"argosy.example/argosy/internal/cluster/agent"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/history/metrics"
	"argosy.example/argosy/internal/kube"
	"argosy.example/argosy/internal/server/demo"
)

// linkDemoClusters gives the demo's clusters their agents and kubeconfigs, and an hour of metrics.
func (i *installation) linkDemoClusters(ctx context.Context, simulated *demo.Fleet) error {
	// The server's own port does not answer yet, and an instance behind an agent is tested when added.
	tunnels, err := i.serveOnLoopback(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if hold, err := i.Clusters.Admit(i.ctx, w, r); err != nil {
			w.WriteHeader(http.StatusUnauthorized)
		} else {
			hold()
		}
	}))
	for _, cluster := range simulated.Clusters {
		if err == nil {
			err = i.linkDemoCluster(ctx, cluster, tunnels)
		}
	}
	return err
}

func (i *installation) linkDemoCluster(ctx context.Context, cluster demo.Cluster, tunnels *url.URL) error {
	var ago atomic.Int64
	api := cluster.API(func() time.Time { return time.Now().Add(-time.Duration(ago.Load())) })
	address, err := i.serveOnLoopback(api)
	if err != nil {
		return err
	}
	transport := new(http.Transport)
	defer transport.CloseIdleConnections()
	for back := metrics.UsageSpan; back >= 0; back -= time.Minute {
		ago.Store(int64(back))
		i.Usage.Sample(ctx, cluster.Name, kube.New(cluster.Name, address, transport))
	}
	if err := i.Store.AddCluster(ctx, cluster.Name, fleet.ClassUnclassified); err != nil {
		return err
	}
	if !cluster.Agent {
		kubeconfig, err := kube.ParseKubeconfig(fmt.Sprintf(`{"clusters": [{"name": "c", "cluster": {"server": %q}}], "contexts": [{"name": "c", "context": {"cluster": "c"}}]}`, address))
		if err != nil {
			return err
		}
		return i.Clusters.SetKubeconfig(ctx, cluster.Name, kubeconfig)
	}
	token, err := i.Clusters.NewToken(ctx, cluster.Name)
	if err != nil {
		return err
	}
	// Nobody can run the install command in a simulated cluster, so its agent returns by itself.
	renew := func() (_ string, err error) {
		if hash := i.Index.Links()[cluster.Name].TokenHash; hash != "" && hash != auth.Hash(token) {
			token, err = i.Clusters.NewToken(i.ctx, cluster.Name)
		}
		return token, err
	}
	running := &agent.Agent{
		Server: tunnels.String(), Token: renew, Kubernetes: api,
		Transport: &http.Transport{DisableKeepAlives: true}, Log: slog.New(slog.DiscardHandler),
	}
	running.Allow, err = agent.Allowed(cluster.Carries)
	if err == nil {
		i.background.Go(func() { running.Run(i.ctx) })
	}
	return err
}

func (i *installation) serveOnLoopback(handler http.Handler) (*url.URL, error) {
	listener, err := new(net.ListenConfig).Listen(i.ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	web := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(i.ctx, func() { _ = web.Close() })
	i.background.Go(func() { _ = web.Serve(listener) })
	return &url.URL{Scheme: "http", Host: listener.Addr().String()}, nil
}

// reconcileDemo plays a cluster's way from Git to healthy.
func (i *installation) reconcileDemo(simulated *demo.Fleet) {
	i.background.Go(func() {
		simulated.Reconcile(i.ctx, func(cluster string, report fleet.ClusterReport) {
			if err := i.Provisioning.Report(i.ctx, cluster, "demo", report); err != nil && i.ctx.Err() == nil {
				slog.Warn("Could not report the demo's cluster", "cluster", cluster, "error", err)
			}
		})
	})
}
