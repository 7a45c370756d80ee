package sim

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Cluster is a destination that Argo CD knows.
type Cluster struct {
	Name        string            `json:"name"`
	Server      string            `json:"server"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`

	down bool
}

// AddCluster registers a cluster, or replaces the one of that name or server. Server may be left out.
func (s *Server) AddCluster(cluster Cluster) {
	defer s.lock()()
	s.addCluster(cluster)
}

func (s *Server) addCluster(c Cluster) *Cluster {
	if c.Name == "in-cluster" {
		c.Server = InCluster
	}
	c.Server = cmp.Or(c.Server, "https://"+c.Name+".k8s.example.com")
	c.Name = cmp.Or(c.Name, c.Server)
	s.clusters = slices.DeleteFunc(s.clusters, func(old *Cluster) bool { return old.Name == c.Name || old.Server == c.Server })
	s.clusters = append(s.clusters, &c)
	return &c
}

// SetClusterDown makes the cluster of that name unreachable, or mends it.
func (s *Server) SetClusterDown(name string, down bool) {
	defer s.lock()()
	cluster, err := s.cluster(Destination{Name: name})
	if err != nil {
		panic("sim: " + err.Error())
	}
	s.setClusterDown(cluster, down)
}

func (s *Server) setClusterDown(cluster *Cluster, down bool) {
	cluster.down = down
	s.reconcileWhere(func(spec Spec) bool {
		found, _ := s.cluster(spec.Destination)
		return found == cluster
	})
}

func (s *Server) cluster(d Destination) (*Cluster, error) {
	for _, c := range s.clusters {
		if (d.Server != "" && c.Server == d.Server) || (d.Server == "" && c.Name == d.Name) {
			return c, nil
		}
	}
	if d.Server != "" {
		return nil, fmt.Errorf("error getting cluster by server %q: rpc error: code = NotFound desc = cluster %q not found", d.Server, d.Server)
	}
	return nil, fmt.Errorf("there are no clusters with this name: %s", d.Name)
}

func (c *Cluster) failure() string {
	return fmt.Sprintf(`failed to get server version: Get "%s/version?timeout=32s": dial tcp %s:443: i/o timeout`,
		c.Server, strings.TrimPrefix(c.Server, "https://"))
}

func (s *Server) describeCluster(c *Cluster) object {
	state := object{"status": "Successful", "message": "", "attemptedAt": s.now()}
	if c.down {
		state["status"], state["message"] = "Failed", c.failure()
	}
	described := clone(object{"cluster": c})["cluster"].(object)
	described["config"] = object{"tlsClientConfig": object{"insecure": false}}
	described["connectionState"], described["serverVersion"] = state, "v1.34.3"
	described["info"] = object{"connectionState": state, "serverVersion": "v1.34.3"}
	return described
}

func (s *Server) listClusters(_ *http.Request, who caller) (any, error) {
	var items []object
	for _, c := range s.clusters {
		if s.allowed(who, "clusters", "get", c.Server) {
			items = append(items, s.describeCluster(c))
		}
	}
	return object{"metadata": object{}, "items": items}, nil
}

func (s *Server) createCluster(r *http.Request, who caller) (any, error) {
	var c Cluster
	if err := decodeBody(r, &c); err != nil {
		return nil, err
	}
	if err := s.enforce(who, "clusters", "create", c.Server); err != nil {
		return nil, err
	}
	if old, err := s.cluster(Destination{Server: c.Server}); err == nil && !same(old, c) && r.URL.Query().Get("upsert") != "true" {
		return nil, refuse(codeInvalidArgument, "existing cluster spec is different; use upsert flag to force update")
	}
	return s.describeCluster(s.addCluster(c)), nil
}

// namedCluster hides whether a cluster exists, as Argo CD does.
func (s *Server) namedCluster(r *http.Request, who caller, action string) (*Cluster, error) {
	destination := Destination{Server: r.PathValue("id")}
	if r.URL.Query().Get("id.type") == "name" {
		destination = Destination{Name: r.PathValue("id")}
	}
	c, err := s.cluster(destination)
	if err != nil || !s.allowed(who, "clusters", action, c.Server) {
		return nil, errDenied
	}
	return c, nil
}

func (s *Server) getCluster(r *http.Request, who caller) (any, error) {
	c, err := s.namedCluster(r, who, "get")
	if err != nil {
		return nil, err
	}
	return s.describeCluster(c), nil
}

func (s *Server) deleteCluster(r *http.Request, who caller) (any, error) {
	c, err := s.namedCluster(r, who, "delete")
	s.clusters = slices.DeleteFunc(s.clusters, func(other *Cluster) bool { return other == c })
	return object{}, err
}
