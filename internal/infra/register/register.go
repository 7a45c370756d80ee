package register

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"argosy.example/argosy/internal/argocd"
	"argosy.example/argosy/internal/infra/credentials"
	"argosy.example/argosy/internal/infra/provider"
	"argosy.example/argosy/internal/infra/shell"
	"argosy.example/argosy/internal/infra/state"
)

const tokenTimeout = 2 * time.Minute

// Wanted is the registration that the definition asks for. It still manages the label keys of
// last, until they have been removed.
func (c *Client) Wanted(config *credentials.Config, last *state.Registration) *state.Registration {
	server := strings.TrimRight(cmp.Or(c.spec.ClusterServer, config.Server.String()), "/")
	return &state.Registration{ArgoCD: c.spec.Server, Server: server, Labels: c.managed(last)}
}

func (c *Client) managed(last *state.Registration) []string {
	keys := slices.Collect(maps.Keys(c.spec.Labels))
	if last != nil {
		keys = append(keys, last.Labels...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Change gives what Argo CD lacks, or nil. With renew, it is sent new credentials even if it has
// the cluster: one made again at the same address does not accept the old ones.
func (c *Client) Change(ctx context.Context, config *credentials.Config, env shell.Env, last *state.Registration, renew bool) (*provider.Change, error) {
	clusters, err := list(ctx, c, c.argo.Registrations)
	if err != nil {
		return nil, err
	}
	name, wanted := c.target.Cluster.Name(), c.Wanted(config, last)
	var current, moved *argocd.Registration
	for _, known := range clusters {
		switch here := sameServer(known.Server, wanted.Server); {
		case here && known.Name == name:
			current = &known
		case here:
			return nil, fmt.Errorf("%s is already registered with Argo CD as %q; rename or remove that entry", wanted.Server, known.Name)
		case known.Name == name && last != nil && sameServer(known.Server, last.Server):
			moved = &known
		case known.Name == name:
			return nil, fmt.Errorf("another cluster, %s, is registered with Argo CD as %q; rename or remove that entry", known.Server, name)
		}
	}
	labels := shell.Env{}
	if current != nil {
		labels = without(current.Labels, wanted.Labels)
	}
	maps.Copy(labels, c.spec.Labels)
	switch {
	case current == nil || moved != nil || renew:
		return &provider.Change{Summary: "register with Argo CD at " + c.spec.Server, Apply: func(ctx context.Context) error {
			err := c.add(ctx, config, env, argocd.Registration{Name: name, Server: wanted.Server, Labels: labels})
			if err == nil && moved != nil {
				err = c.remove(ctx, moved.Server)
			}
			return err
		}}, nil
	case !maps.Equal(labels, current.Labels):
		return &provider.Change{
			Summary: "set its labels in Argo CD to [" + strings.Join(labels.List(), ", ") + "]",
			Apply:   func(ctx context.Context) error { return c.setLabels(ctx, *current, labels) },
		}, nil
	}
	return nil, nil
}

func without(labels map[string]string, keys []string) map[string]string {
	kept := map[string]string{}
	for key, value := range labels {
		if !slices.Contains(keys, key) {
			kept[key] = value
		}
	}
	return kept
}

func (c *Client) add(ctx context.Context, config *credentials.Config, env shell.Env, entry argocd.Registration) error {
	client, err := config.Client(env)
	if err != nil {
		return err
	}
	if err := client.EnsureAccount(ctx); err != nil {
		return err
	}
	entry.Config = &argocd.ClusterConfig{TLS: config.TLS()}
	err = c.target.Await(ctx, "the service account's token", tokenTimeout, func(ctx context.Context) (_ bool, err error) {
		entry.Config.BearerToken, err = client.AccountToken(ctx)
		return entry.Config.BearerToken != "", err
	})
	if err != nil {
		return err
	}
	c.target.Report.Secrets.Add(entry.Config.BearerToken)
	return c.do(ctx, func() error { return c.argo.Register(ctx, entry) })
}

const (
	drainTimeout = 10 * time.Minute
	// stallTimeout ends the wait early when Argo CD is deleting none of the applications.
	stallTimeout = 30 * time.Second
)

// Deregister takes the cluster at server out of Argo CD. If it is alive, its labels go first and
// its applications are awaited, so that they can remove their load balancers and volumes.
func (c *Client) Deregister(ctx context.Context, server string, last *state.Registration, alive bool) error {
	clusters, err := list(ctx, c, c.argo.Registrations)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(clusters, func(known argocd.Registration) bool { return sameServer(known.Server, server) })
	if at < 0 {
		if i := slices.IndexFunc(clusters, func(known argocd.Registration) bool { return known.Name == c.target.Cluster.Name() }); i >= 0 {
			c.target.Report.Warnf("Argo CD has a cluster of this name at another address, %s, which is left registered", clusters[i].Server)
		}
		return c.mustSee(ctx, "clusters", "*")
	}
	entry := clusters[at]
	if entry.Name != c.target.Cluster.Name() && !alive {
		return nil // the address has passed to another cluster
	} else if entry.Name != c.target.Cluster.Name() {
		return fmt.Errorf("%s is registered with Argo CD as %q, which may be another cluster; rename or remove that entry", server, entry.Name)
	}
	if alive {
		if err := c.drain(ctx, entry, last); err != nil {
			return err
		}
	}
	return c.remove(ctx, entry.Server)
}

var errStalled = errors.New("nothing is deleting them")

func (c *Client) drain(ctx context.Context, entry argocd.Registration, last *state.Registration) error {
	if err := c.mustSee(ctx, "applications", "*/*"); err != nil {
		return err
	}
	if kept := without(entry.Labels, c.managed(last)); len(kept) != len(entry.Labels) {
		if err := c.setLabels(ctx, entry, kept); err != nil {
			return err
		}
	}
	var survivors []string
	moved := time.Now()
	err := c.target.Await(ctx, "the cluster's applications to go", cmp.Or(c.spec.Timeout, drainTimeout), func(ctx context.Context) (bool, error) {
		before := len(survivors)
		survivors = nil
		applications, err := list(ctx, c, c.argo.Placements)
		for _, app := range applications {
			if to := app.Spec.Destination; to.Name == entry.Name || sameServer(to.Server, entry.Server) {
				survivors = append(survivors, app.Metadata.Name)
				if app.Metadata.DeletionTimestamp != "" {
					moved = time.Now()
				}
			}
		}
		if len(survivors) != before {
			moved = time.Now()
		} else if err == nil && before > 0 && c.spec.Timeout == 0 && time.Since(moved) > stallTimeout {
			err = errStalled
		}
		return len(survivors) == 0, err
	})
	if err != nil && len(survivors) > 0 {
		slices.Sort(survivors)
		return fmt.Errorf("the cluster is kept, as Argo CD still has applications on it: %s (%w); delete them, or pass --skip-argocd", strings.Join(survivors, ", "), err)
	}
	return err
}
