// Package kube is a thin client of the little of the Kubernetes API that Argosy reads. It works
// alike through an agent and with a kubeconfig.
package kube

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
	"argosy.example/argosy/internal/lib/version"
)

const (
	requestTimeout = 20 * time.Second
	writeTimeout   = 30 * time.Second
	maxReply       = 128 << 20
)

// Client talks to one cluster. Its errors are worded for people.
type Client struct {
	cluster   string
	base      *url.URL
	transport http.RoundTripper
}

// New makes the client of a cluster whose transport supplies the credentials.
func New(cluster string, base *url.URL, transport http.RoundTripper) *Client {
	return &Client{cluster: cluster, base: base, transport: transport}
}

// Through makes the client of a cluster whose agent answers on the connections that dial gives.
func Through(cluster string, dial func(context.Context) (net.Conn, error)) *Client {
	return New(cluster, &url.URL{Scheme: "http", Host: "kubernetes"}, &http.Transport{
		DialContext:         func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx) },
		MaxIdleConnsPerHost: 4, IdleConnTimeout: 20 * time.Second,
	})
}

func (c *Client) url(path string, query url.Values) string {
	return strings.TrimRight(c.base.String(), "/") + path + "?" + query.Encode()
}

func namespaced(namespace, resource string) string {
	return "/api/v1/namespaces/" + url.PathEscape(namespace) + "/" + resource
}

func podPath(pod fleet.ResourceRef) string {
	return namespaced(pod.Namespace, "pods/"+url.PathEscape(pod.Name))
}

// send follows no redirect, so credentials go nowhere else.
func (c *Client) send(ctx context.Context, method, path string, query url.Values, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.url(path, query), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{
		"Accept":       {"application/json, */*"},
		"Content-Type": {"application/json"},
		"User-Agent":   {"argosy/" + version.Version()},
	}
	return c.transport.RoundTrip(request)
}

// Do sends a request for a caller that words errors itself. A refusal is a StatusError. In and out may be nil.
func (c *Client) Do(ctx context.Context, method, path string, in, out any) (err error) {
	var body []byte
	if in != nil {
		body, err = json.Marshal(in)
		if err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	reply, err := c.send(ctx, method, path, nil, body)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode/100 != 2 {
		return readStatus(reply)
	}
	if out == nil {
		return nil
	}
	return json.NewDecoder(io.LimitReader(reply.Body, maxReply)).Decode(out)
}

func (c *Client) open(ctx context.Context, method, path string, query url.Values, body []byte) (io.ReadCloser, error) {
	reply, err := c.send(ctx, method, path, query, body)
	if err != nil {
		return nil, c.unreachable(ctx, err)
	}
	if reply.StatusCode/100 == 2 {
		return reply.Body, nil
	}
	defer reply.Body.Close()
	return nil, c.refusal(reply)
}

func (c *Client) call(ctx context.Context, method, path string, query url.Values, in []byte, out any) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	body, err := c.open(ctx, method, path, query, in)
	if err != nil {
		return err
	}
	defer body.Close()
	if err := json.NewDecoder(io.LimitReader(body, maxReply)).Decode(out); err != nil {
		return c.unreachable(ctx, errors.New("its reply was cut off, or is not that of Kubernetes"))
	}
	return nil
}

func (c *Client) get(ctx context.Context, path string, query url.Values, out any) error {
	return c.call(ctx, http.MethodGet, path, query, nil, out)
}

// fromCache lets the API server answer a list from memory.
func fromCache() url.Values { return url.Values{"resourceVersion": {"0"}} }

func (c *Client) unreachable(ctx context.Context, err error) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	if coded, ok := errors.AsType[*fleet.Error](err); ok {
		err = coded
	}
	return fleet.Errorf(fleet.Unavailable, "Could not reach the cluster %s: %s.", c.cluster, strings.TrimSuffix(err.Error(), "."))
}

// StatusError is a cluster's refusal.
type StatusError struct {
	Status  int
	Message string
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("the cluster answered %d: %s", e.Status, e.Message)
}

func readStatus(reply *http.Response) *StatusError {
	var status struct{ Kind, Message string }
	if json.NewDecoder(io.LimitReader(reply.Body, 64<<10)).Decode(&status) != nil || status.Kind != "Status" {
		status.Message = ""
	}
	return &StatusError{reply.StatusCode, cmp.Or(status.Message, reply.Status)}
}

func (c *Client) refusal(reply *http.Response) error {
	message := text.Shorten(strings.TrimSuffix(readStatus(reply).Message, "."), 1000)
	switch reply.StatusCode {
	case http.StatusUnauthorized:
		return fleet.Errorf(fleet.Unavailable, "The cluster %s rejected Argosy's credentials. Give it a new kubeconfig, or install its agent again.", c.cluster)
	case http.StatusForbidden:
		return fleet.Errorf(fleet.Forbidden, "The cluster %s refused: %s. Grant that to the agent, or to the kubeconfig's user.", c.cluster, message)
	case http.StatusNotFound:
		return fleet.Errorf(fleet.NotFound, "The cluster %s says: %s.", c.cluster, message)
	case http.StatusBadRequest:
		return fleet.Errorf(fleet.Conflict, "The cluster %s says: %s.", c.cluster, message)
	}
	return fleet.Errorf(fleet.Unavailable, "The cluster %s failed: %s.", c.cluster, message)
}
