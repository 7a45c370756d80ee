package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
)

// Clusters lists clusters, and unmapped destinations.
func (c *Client) Clusters(ctx context.Context) ([]fleet.Cluster, error) {
	return Items[fleet.Cluster](ctx, c, "/clusters", nil)
}

// AddCluster adds one.
func (c *Client) AddCluster(ctx context.Context, cluster api.NewCluster) (fleet.Cluster, error) {
	return post[fleet.Cluster](ctx, c, "/clusters", cluster)
}

// UpdateCluster changes one.
func (c *Client) UpdateCluster(ctx context.Context, name string, change api.ClusterChange) (fleet.Cluster, error) {
	return Send[fleet.Cluster](ctx, c, http.MethodPatch, itemPath("/clusters", name), change)
}

// RemoveCluster makes Argosy forget one.
func (c *Client) RemoveCluster(ctx context.Context, name string) error {
	return c.remove(ctx, itemPath("/clusters", name))
}

// NewAgentToken makes a cluster's agent token, which ends the one before.
func (c *Client) NewAgentToken(ctx context.Context, name string) (api.AgentToken, error) {
	return post[api.AgentToken](ctx, c, itemPath("/clusters", name)+"/token", nil)
}

// RevokeAgentToken ends it, and its tunnel.
func (c *Client) RevokeAgentToken(ctx context.Context, name string) error {
	return c.remove(ctx, itemPath("/clusters", name)+"/token")
}

// NewAgentManifest makes a new token, and the manifest that installs the agent with it.
func (c *Client) NewAgentManifest(ctx context.Context, name string, install api.Install) (api.AgentManifest, error) {
	return post[api.AgentManifest](ctx, c, itemPath("/clusters", name)+"/agent-manifest", install)
}

// ClusterTimelines lists the reconciler's latest runs on a cluster.
func (c *Client) ClusterTimelines(ctx context.Context, name string, limit int) ([]fleet.Timeline, error) {
	return Items[fleet.Timeline](ctx, c, itemPath("/clusters", name)+"/timelines", url.Values{"limit": {strconv.Itoa(limit)}})
}

// ReportCluster reports one run's progress so far.
func (c *Client) ReportCluster(ctx context.Context, name, runID string, report fleet.ClusterReport) error {
	return c.Do(ctx, http.MethodPut, itemPath(itemPath("/clusters", name)+"/reports", runID), nil, report, nil)
}
