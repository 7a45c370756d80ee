package kube

import (
	"cmp"
	"context"
	"strings"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
)

type node struct {
	Metadata struct {
		Name   string
		Labels map[string]string
	}
	Spec   struct{ ProviderID string }
	Status struct {
		Conditions []struct{ Type, Status string }
	}
}

func (n *node) isReady() bool {
	for _, condition := range n.Status.Conditions {
		if condition.Type == "Ready" {
			return condition.Status == "True"
		}
	}
	return false
}

func (c *Client) nodes(ctx context.Context) ([]node, error) {
	var list struct{ Items []node }
	err := c.get(ctx, "/api/v1/nodes", fromCache(), &list)
	return list.Items, err
}

// Facts asks a cluster about itself. Without the right to list nodes, only its version is known.
func (c *Client) Facts(ctx context.Context) (fleet.ClusterFacts, error) {
	var version struct{ GitVersion string }
	if err := c.get(ctx, "/version", nil, &version); err != nil {
		return fleet.ClusterFacts{}, err
	}
	facts := fleet.ClusterFacts{KubernetesVersion: text.Shorten(version.GitVersion, 100)}
	nodes, err := c.nodes(ctx)
	if fleet.CodeOf(err) == fleet.Forbidden {
		return facts, nil
	}
	facts.Nodes, facts.ReadyNodes = new(len(nodes)), new(0)
	for _, n := range nodes {
		if provider, _, found := strings.Cut(n.Spec.ProviderID, "://"); found {
			facts.Provider = text.Shorten(provider, 100)
		}
		facts.Region = cmp.Or(facts.Region, text.Shorten(n.Metadata.Labels["topology.kubernetes.io/region"], 100))
		if n.isReady() {
			*facts.ReadyNodes++
		}
	}
	return facts, err
}
