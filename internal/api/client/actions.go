package client

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
)

// Sync starts a sync.
func (c *Client) Sync(ctx context.Context, key fleet.ServiceKey, r api.SyncRequest) (api.Progress, error) {
	return post[api.Progress](ctx, c, ServicePath(key)+"/sync", r)
}

// PreviewSync lists what a sync would change and prune: to some revisions, or with none to the target.
func (c *Client) PreviewSync(ctx context.Context, key fleet.ServiceKey, revisions []string) ([]api.PlannedChange, error) {
	return Items[api.PlannedChange](ctx, c, ServicePath(key)+"/sync-preview", url.Values{"revision": revisions})
}

// Rollback starts a rollback.
func (c *Client) Rollback(ctx context.Context, key fleet.ServiceKey, r api.RollbackRequest) (api.Progress, error) {
	return post[api.Progress](ctx, c, ServicePath(key)+"/rollback", r)
}

// Progress tells how a sync or rollback stands.
func (c *Client) Progress(ctx context.Context, actionID string, settleSeconds int) (api.Progress, error) {
	return Get[api.Progress](ctx, c, itemPath("/actions", actionID), settleQuery(settleSeconds))
}

func settleQuery(seconds int) url.Values { return url.Values{"settleSeconds": {strconv.Itoa(seconds)}} }

// Verdicts tells whether services run a revision, and are well.
func (c *Client) Verdicts(ctx context.Context, r api.VerdictRequest, settleSeconds int) (all []api.ServiceVerdict, err error) {
	const perRequest = 500
	for services := range slices.Chunk(r.Services, perRequest) {
		var page api.List[api.ServiceVerdict]
		r.Services = services
		if err := c.Do(ctx, http.MethodPost, "/verdicts", settleQuery(settleSeconds), r, &page); err != nil {
			return nil, err
		}
		all = append(all, page.Items...)
	}
	return all, nil
}

// RequestRefresh has Argo CD compare with Git, at a limited rate. It takes only the right to read.
func (c *Client) RequestRefresh(ctx context.Context, key fleet.ServiceKey) error {
	return c.Do(ctx, http.MethodPost, ServicePath(key)+"/refresh-requests", nil, nil, nil)
}

// Plan tells what a sync, rollback, pause or resume would do with a request of its kind.
func (c *Client) Plan(ctx context.Context, key fleet.ServiceKey, kind string, request any) (api.Plan, error) {
	return post[api.Plan](ctx, c, ServicePath(key)+"/plans/"+kind, request)
}

// Cancel stops the running operation.
func (c *Client) Cancel(ctx context.Context, key fleet.ServiceKey, r api.CancelRequest) (fleet.Service, error) {
	return post[fleet.Service](ctx, c, ServicePath(key)+"/cancel", r)
}

// RefreshService has Argo CD compare with Git now.
func (c *Client) RefreshService(ctx context.Context, key fleet.ServiceKey, r api.RefreshRequest) (fleet.Service, error) {
	return post[fleet.Service](ctx, c, ServicePath(key)+"/refresh", r)
}

// Pause turns auto-sync off.
func (c *Client) Pause(ctx context.Context, key fleet.ServiceKey, r api.PauseRequest) (fleet.Service, error) {
	return post[fleet.Service](ctx, c, ServicePath(key)+"/pause", r)
}

// Resume puts the saved auto-sync policy back.
func (c *Client) Resume(ctx context.Context, key fleet.ServiceKey, r api.Intent) (fleet.Service, error) {
	return post[fleet.Service](ctx, c, ServicePath(key)+"/resume", r)
}

// Abilities tells what can be done to a service.
func (c *Client) Abilities(ctx context.Context, key fleet.ServiceKey) (api.Abilities, error) {
	return Get[api.Abilities](ctx, c, ServicePath(key)+"/abilities", nil)
}

// ResourceActions lists the actions of one resource or, if that is empty, of a service's workloads.
func (c *Client) ResourceActions(ctx context.Context, key fleet.ServiceKey, resource string) ([]api.ResourceActions, error) {
	return Items[api.ResourceActions](ctx, c, ServicePath(key)+"/resource-actions", url.Values{"resource": {resource}})
}

// RunResourceAction runs one of them.
func (c *Client) RunResourceAction(ctx context.Context, key fleet.ServiceKey, r api.ResourceActionRequest) (fleet.Service, error) {
	return post[fleet.Service](ctx, c, ServicePath(key)+"/resource-actions", r)
}

// PlanBatch plans one action on many services.
func (c *Client) PlanBatch(ctx context.Context, r api.BatchRequest) (fleet.Batch, error) {
	return post[fleet.Batch](ctx, c, "/batch-plans", r)
}

// StartBatch starts it.
func (c *Client) StartBatch(ctx context.Context, r api.BatchRequest) (fleet.Batch, error) {
	return post[fleet.Batch](ctx, c, "/batches", r)
}

// Batch reads a batch, with its steps.
func (c *Client) Batch(ctx context.Context, id string) (fleet.Batch, error) {
	return Get[fleet.Batch](ctx, c, itemPath("/batches", id), nil)
}

// Batches lists the latest.
func (c *Client) Batches(ctx context.Context) ([]fleet.Batch, error) {
	return Items[fleet.Batch](ctx, c, "/batches", nil)
}

// StopBatch has a batch start nothing more.
func (c *Client) StopBatch(ctx context.Context, id string) (fleet.Batch, error) {
	return post[fleet.Batch](ctx, c, itemPath("/batches", id)+"/stop", nil)
}
