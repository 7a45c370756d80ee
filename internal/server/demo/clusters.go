package demo

import (
	"net/http"
	"time"
)

// Cluster is one of the demo's clusters that Argosy can reach.
type Cluster struct {
	Name string
	// Agent is false for one that is reached with a kubeconfig.
	Agent bool
	// Carries lists the URLs that its agent allows.
	Carries []string
	// API serves its Kubernetes API, with the metrics of the moment that clock gives.
	API func(clock func() time.Time) http.Handler
}

var regions = map[string]string{"prod-eu": "eu-west-1", "prod-us": "us-east-2", "prod-ap": "ap-southeast-1", "staging": "eu-central-1"}

func (s *site) reachable(argoURL string) (clusters []Cluster) {
	for i, c := range s.clusters {
		if regions[c.name] == "" {
			continue
		}
		reached, destination := Cluster{Name: c.name, Agent: c.environment == "production"}, c.name
		if i == 0 {
			reached.Carries, destination = []string{argoURL}, "in-cluster"
		}
		reached.API = func(clock func() time.Time) http.Handler {
			return s.argo.Kubernetes(destination, regions[c.name], clock)
		}
		clusters = append(clusters, reached)
	}
	return clusters
}
