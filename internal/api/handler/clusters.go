package handler

import (
	"context"
	"net/http"
	"strings"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
)

func (s *Server) clusterRoutes() {
	admin := fleet.RightAdmin
	handle(s, route{ID: "list-clusters", Pattern: "GET /clusters", Right: fleet.RightRead,
		Summary: "List clusters, and unmapped destinations"},
		func(_ context.Context, c *call, _ *none) (api.List[fleet.Cluster], error) {
			return api.ListOf(s.Index.Clusters(c.Scope)), nil
		})
	handle(s, route{ID: "get-cluster", Pattern: "GET /clusters/{name}", Right: fleet.RightRead, Summary: "Get a cluster"},
		func(_ context.Context, c *call, in *NamePath) (fleet.Cluster, error) {
			return s.Index.Cluster(c.Scope, in.Name)
		})
	handle(s, route{ID: "add-cluster", Pattern: "POST /clusters", Right: admin, Status: http.StatusCreated,
		Summary: "Add a cluster"}, s.addCluster)
	handle(s, route{ID: "update-cluster", Pattern: "PATCH /clusters/{name}", Right: admin, Revokes: true,
		Summary: "Change a cluster"}, s.updateCluster)
	handleEmpty(s, route{ID: "remove-cluster", Pattern: "DELETE /clusters/{name}", Right: admin, Summary: "Make Argosy forget a cluster"},
		func(ctx context.Context, _ *call, in *NamePath) error { return s.ClusterManager.Remove(ctx, in.Name) })
}

func (s *Server) addCluster(ctx context.Context, c *call, in *struct{ Body api.NewCluster }) (fleet.Cluster, error) {
	c.Audit.Target, c.Audit.Detail = strings.TrimSpace(in.Body.Name), string(fleet.ClassOf(in.Body.Production))
	if in.Body.Kubeconfig != "" {
		c.Audit.Detail += ", with a kubeconfig"
	}
	return s.ClusterManager.Add(ctx, in.Body)
}

func (s *Server) updateCluster(ctx context.Context, c *call, in *struct {
	NamePath
	Body api.ClusterChange
},
) (fleet.Cluster, error) {
	if in.Body.Kubeconfig != nil {
		c.Audit.Detail = "kubeconfig"
	}
	if in.Body.Production != nil {
		c.Audit.Detail = strings.TrimSpace(string(fleet.ClassOf(*in.Body.Production)) + " " + c.Audit.Detail)
	}
	return s.ClusterManager.Update(ctx, in.Name, in.Body)
}
