// Package inspect looks inside a service: why it is failing, its manifests, pods, events and logs,
// and a shell. All is fetched on demand, and shared among viewers so that Argo CD's load does not
// grow with their number. Only the last lines of failed hooks are stored.
package inspect

import (
	"context"
	"fmt"
	"strings"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
	"argosy.example/argosy/internal/instance/registry"
	"argosy.example/argosy/internal/kube"
	"argosy.example/argosy/internal/lib/cache"
	"argosy.example/argosy/internal/store"
)

const freshFor = 2 * time.Second

// Inspector is safe for concurrent use. Its fields are set before it is used.
type Inspector struct {
	// Cluster gives the client of a service's cluster, or says why there is none.
	Cluster func(*fleet.Service) (*kube.Client, error)
	// Fresh is how long an answer from Argo CD is shared, unless the service changes meanwhile.
	Fresh time.Duration
	// ShellIdle is how long a shell may have neither input nor output.
	ShellIdle time.Duration
	// Recovery is how long a service must stay healthy for its acknowledgement to end. One in a
	// crash loop is healthy for a moment at each restart.
	Recovery time.Duration

	store   *store.Store
	index   *index.Index
	connect *registry.Registry
	cache   cache.Cache
	feeds   feeds
	known   knownCauses
}

// New makes an inspector.
func New(s *store.Store, x *index.Index, c *registry.Registry) *Inspector {
	return &Inspector{
		store: s, index: x, connect: c, cache: cache.Cache{FailureLife: freshFor},
		Fresh: freshFor, ShellIdle: 15 * time.Minute, Recovery: 2 * time.Minute,
	}
}

// Subject is one service under inspection.
type Subject struct {
	fleet.Service
	client    *registry.Connection
	workloads Workloads
	noCluster error // why workloads go through Argo CD alone
	store     *store.Store
	cache     *cache.Cache
	feeds     *feeds
	life      time.Duration
}

// Subject opens a service that the caller has found within their scope.
func (i *Inspector) Subject(service fleet.Service) (*Subject, error) {
	connection, err := i.connect.Connection(service.Instance)
	if err != nil {
		return nil, err
	}
	s := &Subject{Service: service, client: connection, store: i.store, cache: &i.cache, feeds: &i.feeds, life: i.Fresh}
	s.workloads = viaArgo{s}
	if i.Cluster != nil {
		var cluster *kube.Client
		if cluster, s.noCluster = i.Cluster(&service); s.noCluster == nil {
			s.workloads = viaCluster{viaArgo{s}, cluster}
		}
	}
	return s, nil
}

// lastingKey names a shared answer. A new token or URL makes a new client, and so a new key.
func (s *Subject) lastingKey(parts ...string) string {
	return fmt.Sprintf("%p %d %s", s.client.Client, s.ID, strings.Join(parts, " "))
}

// key is lastingKey for an answer that any change to the service makes out of date.
func (s *Subject) key(parts ...string) string {
	return s.lastingKey(parts...) + " " + fingerprint(&s.Service)
}

func fingerprint(s *fleet.Service) string {
	var last fleet.LastOperation
	if s.LastOperation != nil {
		last = *s.LastOperation
	}
	return fmt.Sprint(s.Health, s.Sync, s.Sources, s.Images, s.Conditions, last.Number, last.Phase, last.Message)
}

func (s *Subject) explain(err error, feature fleet.Feature) error {
	return s.client.Explain(err, feature)
}

// Refusals asks Argo CD about this very application, since a policy may name single ones.
func (s *Subject) Refusals(ctx context.Context) (api.Refusals, error) {
	return cache.Share(ctx, s.cache, s.lastingKey("refusals"), s.life, func(ctx context.Context) (api.Refusals, error) {
		var refusals api.Refusals
		if err := s.workloads.Check(ctx, fleet.FeatureLogs); err != nil {
			refusals.Logs = err.Error()
		}
		if err := s.client.CheckWritable(); err != nil {
			refusals.Shell = err.Error()
		} else if err := s.workloads.Check(ctx, fleet.FeatureShell); err != nil {
			refusals.Shell = err.Error()
		}
		return refusals, nil
	})
}
