package argocd

import (
	"context"
	"crypto/x509"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// registrationTimeout leaves Argo CD the time to try a new cluster before it answers.
const registrationTimeout = 2 * time.Minute

// ErrNoList is for a reply with no "items", which is not an empty list but something else's JSON.
var ErrNoList = errors.New("the reply is not a list")

// Registration is a cluster's entry in Argo CD.
type Registration struct {
	Name   string            `json:"name"`
	Server string            `json:"server"`
	Labels map[string]string `json:"labels"`
	Config *ClusterConfig    `json:"config,omitzero"`
}

// ClusterConfig is how Argo CD signs in to a cluster.
type ClusterConfig struct {
	BearerToken string     `json:"bearerToken,omitempty"`
	TLS         ClusterTLS `json:"tlsClientConfig"`
}

// ClusterTLS is how Argo CD verifies a cluster's certificate.
type ClusterTLS struct {
	CAData     []byte `json:"caData,omitempty"`
	ServerName string `json:"serverName,omitempty"`
	Insecure   bool   `json:"insecure"`
}

// Placement says where an application deploys to, and whether it is being deleted.
type Placement struct {
	Metadata struct {
		Name              string `json:"name"`
		DeletionTimestamp string `json:"deletionTimestamp"`
	} `json:"metadata"`
	Spec struct {
		Destination struct {
			Server string `json:"server"`
			Name   string `json:"name"`
		} `json:"destination"`
	} `json:"spec"`
}

// TrustOnly replaces the system's certificate authorities. It must precede the first request.
func (c *Client) TrustOnly(roots *x509.CertPool) { c.transport.TLSClientConfig.RootCAs = roots }

// Registrations lists the clusters that the token may see. Unlike Clusters, it fails on a refusal.
func (c *Client) Registrations(ctx context.Context) ([]Registration, error) {
	return listItems[Registration](ctx, c, "/api/v1/clusters", nil)
}

// Register adds a cluster, or replaces the one at its address.
func (c *Client) Register(ctx context.Context, entry Registration) error {
	query := url.Values{"upsert": {"true"}}
	return c.call(ctx, request{method: http.MethodPost, path: "/api/v1/clusters", query: query, body: entry, timeout: registrationTimeout}, nil)
}

// SetClusterLabels replaces a cluster's labels, and leaves its credentials alone.
func (c *Client) SetClusterLabels(ctx context.Context, entry Registration, labels map[string]string) error {
	return c.call(ctx, request{
		method: http.MethodPut, path: clusterPath(entry.Server), query: url.Values{"updatedFields": {"labels"}},
		body: Registration{Name: entry.Name, Server: entry.Server, Labels: labels}, timeout: registrationTimeout,
	}, nil)
}

// Deregister removes the cluster at an address.
func (c *Client) Deregister(ctx context.Context, server string) error {
	return c.call(ctx, request{method: http.MethodDelete, path: clusterPath(server), timeout: registrationTimeout}, nil)
}

// Placements lists those of all applications that the token may see.
func (c *Client) Placements(ctx context.Context) ([]Placement, error) {
	const fields = "metadata.resourceVersion,items.metadata.name,items.metadata.deletionTimestamp,items.spec.destination"
	return listItems[Placement](ctx, c, "/api/v1/applications", url.Values{"fields": {fields}})
}

func clusterPath(server string) string { return "/api/v1/clusters/" + url.QueryEscape(server) }

func listItems[T any](ctx context.Context, c *Client, path string, query url.Values) ([]T, error) {
	var reply struct {
		Items    jsontext.Value `json:"items"`
		Metadata jsontext.Value `json:"metadata"`
	}
	if err := c.call(ctx, request{method: http.MethodGet, path: path, query: query, timeout: registrationTimeout}, &reply); err != nil {
		return nil, err
	}
	if reply.Items == nil && reply.Metadata != nil {
		return nil, nil // with fields=, Argo CD leaves an empty list out
	}
	var items []T
	if json.Unmarshal(reply.Items, &items, lenient) != nil {
		return nil, ErrNoList
	}
	return items, nil
}
