package handler

import (
	"context"
	"net/http"
	"strings"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/kube"
	"argosy.example/argosy/internal/store"
)

func classOf(production bool) fleet.Class {
	if production {
		return fleet.ClassProduction
	}
	return fleet.ClassStaging
}

// parseKubeconfig gives nil for none.
func parseKubeconfig(content string) (*kube.Kubeconfig, error) {
	if content == "" {
		return nil, nil
	}
	return kube.ParseKubeconfig(content)
}

func (s *Server) clusterRoutes() {
	admin := fleet.RightAdmin
	handle(s, route{ID: "list-clusters", Pattern: "GET /clusters", Right: fleet.RightRead, Summary: "List clusters, and unmapped destinations"},
		func(_ context.Context, c *call, _ *none) (api.List[fleet.Cluster], error) {
			return api.ListOf(s.Index.Clusters(c.Scope)), nil
		})
	handle(s, route{ID: "get-cluster", Pattern: "GET /clusters/{name}", Right: fleet.RightRead, Summary: "Get a cluster"},
		func(_ context.Context, c *call, in *NamePath) (fleet.Cluster, error) {
			return s.cluster(c.Scope, in.Name)
		})
	handle(s, route{ID: "add-cluster", Pattern: "POST /clusters", Right: admin, Status: http.StatusCreated, Summary: "Add a cluster"}, s.addCluster)
	handle(s, route{ID: "update-cluster", Pattern: "PATCH /clusters/{name}", Right: admin, Revokes: true, Summary: "Change a cluster"}, s.updateCluster)
	handleEmpty(s, route{ID: "remove-cluster", Pattern: "DELETE /clusters/{name}", Right: admin, Summary: "Make Argosy forget a cluster"},
		func(ctx context.Context, _ *call, in *NamePath) error { return s.Store.RemoveCluster(ctx, in.Name) })
}

func (s *Server) cluster(scope fleet.Scope, name string) (fleet.Cluster, error) {
	for _, cluster := range s.Index.Clusters(scope) {
		if cluster.Name == name && !cluster.Unmapped {
			return cluster, nil
		}
	}
	return fleet.Cluster{}, store.NoSuchCluster(name)
}

func (s *Server) addCluster(ctx context.Context, c *call, in *struct{ Body api.NewCluster }) (fleet.Cluster, error) {
	name, class := strings.TrimSpace(in.Body.Name), classOf(in.Body.Production)
	c.Audit.Target, c.Audit.Detail = name, string(class)
	kubeconfig, err := parseKubeconfig(in.Body.Kubeconfig)
	if err == nil {
		err = s.Registry.AddCluster(ctx, name, class)
	}
	if err == nil && kubeconfig != nil {
		c.Audit.Detail += ", with a kubeconfig"
		err = s.Clusters.SetKubeconfig(ctx, name, kubeconfig)
	}
	if err != nil {
		return fleet.Cluster{}, err
	}
	return s.cluster(c.Scope, name)
}

func (s *Server) updateCluster(ctx context.Context, c *call, in *struct {
	NamePath
	Body api.ClusterChange
},
) (fleet.Cluster, error) {
	name := in.Name
	if in.Body.Kubeconfig != nil {
		c.Audit.Detail = "kubeconfig"
		kubeconfig, err := parseKubeconfig(*in.Body.Kubeconfig)
		if err == nil {
			err = s.Clusters.SetKubeconfig(ctx, name, kubeconfig)
		}
		if err != nil {
			return fleet.Cluster{}, err
		}
	}
	if in.Body.Production != nil {
		class := classOf(*in.Body.Production)
		c.Audit.Detail = strings.TrimSpace(string(class) + " " + c.Audit.Detail)
		var err error
		if name, err = s.Registry.Classify(ctx, name, in.Body.Instance, class); err != nil {
			return fleet.Cluster{}, err
		}
	}
	return s.cluster(c.Scope, name)
}
