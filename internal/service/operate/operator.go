// Package operate syncs, cancels, rolls back, pauses and resumes services, one or many at a time.
// It stores each intent, sends it once, and leaves it to discovery to find the run.
package operate

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/argocd"
	"argosy.example/argosy/internal/audit"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
	"argosy.example/argosy/internal/instance/registry"
	"argosy.example/argosy/internal/lib/cache"
	"argosy.example/argosy/internal/store"
)

// Operator carries out people's actions through Argo CD. It is safe for concurrent use.
type Operator struct {
	// RequireReason, set before its first use, refuses a change to production that has none.
	RequireReason bool

	audit    *audit.Recorder
	store    *store.Store
	index    *index.Index
	registry *registry.Registry
	offer    func(*fleet.Application)
	answers  cache.Cache
	queued   chan struct{}
	// turns holds a mutex for each service whose auto-sync has been touched.
	turns sync.Map
	// refusedActions remembers for a while where Argo CD has refused a resource action.
	refusedActions sync.Map
}

// New makes an operator. It hands offer the states that it reads while an instance's watch is down.
func New(s *store.Store, x *index.Index, c *registry.Registry, recorder *audit.Recorder, offer func(*fleet.Application)) *Operator {
	return &Operator{store: s, index: x, registry: c, audit: recorder, offer: offer, queued: make(chan struct{}, 1), answers: cache.Cache{FailureLife: 5 * time.Second}}
}

// target is a service with its instance's connection.
type target struct {
	*fleet.Service
	argo *registry.Connection
}

func (o *Operator) connect(service *fleet.Service) (target, error) {
	connection, err := o.registry.Connection(service.Instance)
	return target{Service: service, argo: connection}, err
}

func (o *Operator) writable(service *fleet.Service) (target, error) {
	t, err := o.connect(service)
	if err == nil {
		err = t.argo.CheckWritable()
	}
	return t, err
}

// getLive reads the application as it is this moment.
func (o *Operator) getLive(ctx context.Context, t target, refresh string) (argocd.Live, error) {
	live, err := t.argo.Get(ctx, t.ServiceKey, refresh)
	if err != nil {
		return live, t.refusal(err, fleet.FeatureRead)
	}
	if !t.argo.Status.Watching {
		o.offer(live.Application)
	}
	return live, nil
}

// getCached is getLive for reads that many viewers may make at once.
func (o *Operator) getCached(ctx context.Context, t target) (argocd.Live, error) {
	return cache.Share(ctx, &o.answers, "application "+t.String()+" "+t.Sync+t.TargetVersion, time.Second, func(ctx context.Context) (argocd.Live, error) {
		return o.getLive(ctx, t, argocd.RefreshNone)
	})
}

// checkConfirmed asks before anything that touches production, prunes or forces.
func checkConfirmed(service *fleet.Service, options fleet.RunOptions, intent api.Intent) error {
	var place string
	switch {
	case service.Unclassified:
		place = service.Name + " is on " + service.Cluster + ", which nobody has classified, so it counts as production."
	case service.Guarded():
		place = service.Name + " is in production, on " + service.Cluster + "."
	}
	if why := confirmationFor(place, options); why != "" && !intent.Confirm {
		return fleet.Errorf(fleet.Unconfirmed, "%s", why)
	}
	return nil
}

func confirmationFor(place string, options fleet.RunOptions) string {
	reasons := []string{place}
	if options.Prune {
		reasons = append(reasons, "Pruning deletes the resources that Git no longer defines.")
	}
	if options.Force {
		reasons = append(reasons, "Force may delete resources and create them anew.")
	}
	return strings.TrimSpace(strings.Join(reasons, " "))
}

func newAction(kind string, service *fleet.Service, intent api.Intent) *fleet.Action {
	action := &fleet.Action{
		ID: newID(), Kind: kind, ServiceID: service.ID, Service: service.ServiceKey, Actor: intent.Actor,
		Reason: strings.TrimSpace(intent.Reason), CreatedAt: time.Now().UTC(), State: fleet.ActionIntended,
	}
	if service.LastOperation != nil {
		action.AfterRun = service.LastOperation.Number
	}
	return action
}

func newID() string { return strings.ToLower(rand.Text()[:16]) }

// send stores an action, makes its one request, and records the answer.
func (o *Operator) send(ctx context.Context, t target, action *fleet.Action, request func(context.Context) (marked bool, err error)) error {
	if err := o.store.AddAction(ctx, action); err != nil {
		return err
	}
	// From here on, a caller who leaves must not turn a known outcome into an unknown one.
	ctx = context.WithoutCancel(ctx)
	marked, err := request(ctx)
	switch {
	case err == nil:
		action.State, action.Unmarked = fleet.ActionAccepted, !marked
	case mayHaveArrived(err):
		action.State = fleet.ActionUnknown
	default:
		action.State = fleet.ActionRefused
	}
	if err := o.store.SettleAction(ctx, action); err != nil {
		slog.Error("Could not record an action's outcome", "action", action.ID, "error", err)
	}
	return t.writeRefusal(err, fleet.FeatureSync)
}

func mayHaveArrived(err error) bool {
	unreachable, ok := errors.AsType[*argocd.UnreachableError](err)
	return (ok && unreachable.Sent) || argocd.StatusOf(err) > 500
}

// checkReason refuses a change to production that needs a reason and has none.
func (o *Operator) checkReason(production bool, intent api.Intent) error {
	if o.RequireReason && production && strings.TrimSpace(intent.Reason) == "" {
		return fleet.Errorf(fleet.Invalid, "A change to production needs a reason here. Give one, as with --reason.")
	}
	return nil
}
