// Package register hands a cluster to Argo CD, and takes it back before a deletion. Each
// operation is safe to repeat.
package register

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"argosy.example/argosy/internal/argocd"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/infra/provider"
	"argosy.example/argosy/internal/infra/spec"
	"argosy.example/argosy/internal/lib/loop"
	"argosy.example/argosy/internal/lib/text"
)

const attempts = 4

// Client manages one cluster's registration with the Argo CD that its definition names.
type Client struct {
	target provider.Target
	spec   *spec.ArgoCD
	argo   *argocd.Client
}

// New checks that the token and certificate are at hand. It sends nothing.
func New(target provider.Target) (*Client, error) {
	settings := target.Cluster.Spec.ArgoCD
	token := strings.TrimSpace(target.Env[settings.TokenEnv])
	if token == "" {
		return nil, fmt.Errorf("%s is not set; spec.argocd needs an Argo CD token in it", settings.TokenEnv)
	}
	target.Report.Secrets.Add(token)
	argo, err := argocd.New(fleet.InstanceSettings{URL: settings.Server, Insecure: settings.Insecure}, fleet.Credentials{Token: token}, nil)
	if err != nil {
		return nil, err
	}
	if file := settings.CAFile; file != "" {
		if !filepath.IsAbs(file) {
			file = filepath.Join(target.Dir, file)
		}
		roots := x509.NewCertPool()
		pem, err := text.ReadFile(file)
		if err != nil || !roots.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("spec.argocd.caFile: %s is not a readable PEM certificate", settings.CAFile)
		}
		argo.TrustOnly(roots)
	}
	return &Client{target, settings, argo}, nil
}

// do makes a call, and again if a proxy or a restart is in the way.
func (c *Client) do(ctx context.Context, call func() error) error {
	defer c.argo.Close()
	backoff := loop.NewBackoff(time.Second, 2*time.Second)
	for attempt := 1; ; attempt++ {
		err := call()
		if err == nil {
			return nil
		}
		status := argocd.ReplyStatus(err)
		isTransient := status == http.StatusTooManyRequests || status > http.StatusNotImplemented
		if !isTransient || attempt == attempts {
			return c.explain(err)
		}
		if !backoff.Wait(ctx) {
			return context.Cause(ctx)
		}
	}
}

// explain gives the remedies of a definition, in place of those of the server's instances.
func (c *Client) explain(err error) error {
	if errors.Is(err, argocd.ErrNoList) {
		return fmt.Errorf("%s did not answer with a list; check spec.argocd.server", c.spec.Server)
	}
	status := argocd.ReplyStatus(err)
	if refusal, ok := errors.AsType[*argocd.Error](err); ok {
		err = fmt.Errorf("%d %s", status, refusal.Message)
	} else if status != 0 {
		err = fmt.Errorf("%d %s", status, http.StatusText(status))
	} else if unreachable, ok := errors.AsType[*argocd.UnreachableError](err); ok && unreachable.Err != nil {
		err = unreachable.Err
	}
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	remedy := ""
	switch {
	case isUntrusted:
		remedy = "; set spec.argocd.caFile, or spec.argocd.insecure"
	case status == http.StatusUnauthorized:
		remedy = "; put a valid token in " + c.spec.TokenEnv
	case status == http.StatusForbidden:
		remedy = `; the token needs "p, ACCOUNT, clusters, *, *, allow"`
	}
	return fmt.Errorf("asking Argo CD at %s: %w%s", c.spec.Server, err, remedy)
}

func list[T any](ctx context.Context, c *Client, read func(context.Context) ([]T, error)) (items []T, err error) {
	err = c.do(ctx, func() (err error) {
		items, err = read(ctx)
		return err
	})
	return items, err
}

// mustSee fails when Argo CD says that the token may not read everything of a kind. Its lists
// silently leave out what a token cannot see, which must never pass for absence.
func (c *Client) mustSee(ctx context.Context, resource, object string) error {
	var allowed bool
	err := c.do(ctx, func() (err error) {
		allowed, err = c.argo.Can(ctx, fleet.Feature{Resource: resource, Action: "get"}, object)
		if argocd.ReplyStatus(err) == http.StatusNotFound { // it cannot say
			allowed, err = true, nil
		}
		return err
	})
	if err != nil || allowed {
		return err
	}
	return fmt.Errorf(`the token in %s cannot see all of Argo CD's %s; grant it "p, ACCOUNT, %[2]s, get, %s, allow"`,
		c.spec.TokenEnv, resource, object)
}

func (c *Client) remove(ctx context.Context, server string) error {
	return c.do(ctx, func() error { return c.argo.Deregister(ctx, server) })
}

func (c *Client) setLabels(ctx context.Context, entry argocd.Registration, labels map[string]string) error {
	return c.do(ctx, func() error { return c.argo.SetClusterLabels(ctx, entry, labels) })
}

func sameServer(a, b string) bool { return strings.TrimRight(a, "/") == strings.TrimRight(b, "/") }
