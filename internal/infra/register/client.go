// Package register hands a cluster to Argo CD, and takes it back before a deletion. Each
// operation is safe to repeat.
package register

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"argosy.example/argosy/internal/infra/credentials"
	"argosy.example/argosy/internal/infra/provider"
	"argosy.example/argosy/internal/infra/shell"
	"argosy.example/argosy/internal/infra/spec"
	"argosy.example/argosy/internal/lib/text"
)

// Client manages one cluster's registration with the Argo CD that its definition names.
type Client struct {
	target provider.Target
	spec   *spec.ArgoCD
	token  string
	http   *http.Client
}

// New checks that the token and certificate are at hand. It sends nothing.
func New(target provider.Target) (*Client, error) {
	settings := target.Cluster.Spec.ArgoCD
	token := strings.TrimSpace(target.Env[settings.TokenEnv])
	if token == "" {
		return nil, fmt.Errorf("%s is not set; spec.argocd needs an Argo CD token in it", settings.TokenEnv)
	}
	target.Report.Secrets.Add(token)
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DisableKeepAlives = true
	transport.TLSClientConfig = &tls.Config{InsecureSkipVerify: settings.Insecure} // the definition asks for it
	if file := settings.CAFile; file != "" {
		if !filepath.IsAbs(file) {
			file = filepath.Join(target.Dir, file)
		}
		pem, err := text.ReadFile(file)
		if transport.TLSClientConfig.RootCAs = x509.NewCertPool(); err != nil || !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("spec.argocd.caFile: %s is not a readable PEM certificate", settings.CAFile)
		}
	}
	return &Client{target, settings, token, &http.Client{Transport: transport, Timeout: 2 * time.Minute}}, nil
}

// cluster has the fields of Argo CD's Cluster that Argosy reads and writes.
type cluster struct {
	Name   string            `json:"name"`
	Server string            `json:"server"`
	Labels map[string]string `json:"labels"`
	Config *clusterConfig    `json:"config,omitempty"`
}

type clusterConfig struct {
	BearerToken string            `json:"bearerToken,omitempty"`
	Trust       credentials.Trust `json:"tlsClientConfig"`
}

type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string { return fmt.Sprintf("%d %s", r.status, r.message) }

func statusOf(err error) int {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.status
	}
	return 0
}

// do sends a request, and again if a proxy or a restart is in the way.
func (c *Client) do(ctx context.Context, method, path string, body, reply any) error {
	err := c.send(ctx, method, path, body, reply)
	for try := 1; try < 4 && (statusOf(err) == http.StatusTooManyRequests || statusOf(err) > http.StatusNotImplemented); try++ {
		if err = shell.Sleep(ctx, time.Duration(try)*500*time.Millisecond); err == nil {
			err = c.send(ctx, method, path, body, reply)
		}
	}
	remedy := ""
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		remedy = "; set spec.argocd.caFile, or spec.argocd.insecure"
	} else if statusOf(err) == http.StatusUnauthorized {
		remedy = "; put a valid token in " + c.spec.TokenEnv
	} else if statusOf(err) == http.StatusForbidden {
		remedy = `; the token needs "p, ACCOUNT, clusters, *, *, allow"`
	}
	if err != nil {
		return fmt.Errorf("asking Argo CD at %s: %w%s", c.spec.Server, err, remedy)
	}
	return nil
}

func (c *Client) send(ctx context.Context, method, path string, body, reply any) error {
	var payload []byte
	if body != nil {
		payload, _ = json.Marshal(body) // only maps, bytes and strings
	}
	request, err := http.NewRequestWithContext(ctx, method, c.spec.Server+"/api/v1"+path, bytes.NewReader(payload))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= 300 {
		var problem struct {
			Message string `json:"message"`
		}
		_ = json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&problem) // the status alone will do
		return &refusal{response.StatusCode, cmp.Or(problem.Message, http.StatusText(response.StatusCode))}
	}
	if reply == nil {
		return nil
	}
	if err := json.NewDecoder(response.Body).Decode(reply); err != nil {
		return fmt.Errorf("the reply is cut off, or is not Argo CD's: %w", err)
	}
	return nil
}

// list fails on a reply with no "items", which is not an empty list but something else's JSON.
func list[T any](ctx context.Context, c *Client, path string) ([]T, error) {
	var reply struct {
		Items    json.RawMessage `json:"items"`
		Metadata json.RawMessage `json:"metadata"`
	}
	if err := c.do(ctx, http.MethodGet, path, nil, &reply); err != nil {
		return nil, err
	}
	if reply.Items == nil && reply.Metadata != nil {
		return nil, nil // with fields=, Argo CD leaves an empty list out
	}
	var items []T
	if json.Unmarshal(reply.Items, &items) != nil {
		return nil, fmt.Errorf("%s did not answer with a list; check spec.argocd.server", c.spec.Server)
	}
	return items, nil
}

// mustSee fails when Argo CD says that the token may not read everything of a kind. Its lists
// silently leave out what a token cannot see, which must never pass for absence.
func (c *Client) mustSee(ctx context.Context, resource, object string) error {
	var reply struct {
		Value string `json:"value"`
	}
	err := c.do(ctx, http.MethodGet, "/account/can-i/"+resource+"/get/"+strings.ReplaceAll(url.QueryEscape(object), "%2A", "*"), nil, &reply)
	if err != nil && statusOf(err) != http.StatusNotFound {
		return err
	}
	if reply.Value == "no" {
		return fmt.Errorf(`the token in %s cannot see all of Argo CD's %s; grant it "p, ACCOUNT, %[2]s, get, %s, allow"`, c.spec.TokenEnv, resource, object)
	}
	return nil
}

func clusterPath(server string) string { return "/clusters/" + url.QueryEscape(server) }

func sameServer(a, b string) bool { return strings.TrimRight(a, "/") == strings.TrimRight(b, "/") }
