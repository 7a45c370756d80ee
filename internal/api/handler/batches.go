package handler

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
)

const latestBatches = 30

func (s *Server) batchRoutes() {
	read, operator := fleet.RightRead, fleet.RightOperate
	handle(s, route{ID: "plan-batch", Pattern: "POST /batch-plans", Right: operator, Unaudited: true, Summary: "Plan one action on many services, and change nothing"},
		func(ctx context.Context, c *call, in *struct{ Body api.BatchRequest }) (*fleet.Batch, error) {
			in.Body.Actor = c.Name
			return s.Operator.PlanBatch(ctx, c.Scope, in.Body)
		})
	handle(s, route{ID: "start-batch", Pattern: "POST /batches", Right: operator, Status: http.StatusAccepted, Summary: "Start one action on many services"}, s.startBatch)
	handle(s, route{ID: "list-batches", Pattern: "GET /batches", Right: read, Summary: "List the latest batches"},
		func(ctx context.Context, c *call, _ *none) (api.List[fleet.Batch], error) {
			batches, err := s.Operator.Batches(ctx, c.Scope, latestBatches)
			return api.ListOf(batches), err
		})
	handle(s, route{ID: "get-batch", Pattern: "GET /batches/{id}", Right: read, Summary: "Get a batch, with a result for each service"},
		func(ctx context.Context, c *call, in *IDPath) (*fleet.Batch, error) {
			return s.Operator.Batch(ctx, c.Scope, in.ID)
		})
	handle(s, route{ID: "stop-batch", Pattern: "POST /batches/{id}/stop", Right: operator, Summary: "Have a batch start nothing more"},
		func(ctx context.Context, c *call, in *IDPath) (*fleet.Batch, error) {
			if err := s.checkWholeBatch(ctx, c, in.ID); err != nil {
				return nil, err
			}
			return s.Operator.StopBatch(ctx, c.Scope, in.ID)
		})
}

func (s *Server) startBatch(ctx context.Context, c *call, in *struct{ Body api.BatchRequest }) (*fleet.Batch, error) {
	in.Body.Actor, c.Audit.Reason, c.Audit.Detail = c.Name, in.Body.Reason, in.Body.Kind
	if err := s.checkBatchReason(ctx, c, in.Body); err != nil {
		return nil, err
	}
	batch, err := s.Operator.StartBatch(ctx, c.Scope, in.Body)
	if err == nil {
		c.Audit.Target, c.Audit.Detail = batch.ID, fmt.Sprintf("%s of %s", batch.Kind, text.Count(batch.Counts[fleet.StatePlanned], "service"))
	}
	return batch, err
}

func (s *Server) checkBatchReason(ctx context.Context, c *call, r api.BatchRequest) error {
	if !s.Policy.RequireReason || strings.TrimSpace(r.Reason) != "" || r.Kind == fleet.KindRefresh || (r.Kind == fleet.KindSync && r.DryRun) {
		return nil
	}
	plan, err := s.Operator.PlanBatch(ctx, c.Scope, r)
	if err != nil {
		return err
	}
	return s.checkReason(slices.ContainsFunc(plan.Steps, func(step fleet.BatchStep) bool {
		service, _ := s.Index.ByID(c.Scope, step.ServiceID)
		return step.State == fleet.StatePlanned && service.Guarded()
	}), r.Reason)
}

// checkWholeBatch keeps someone who operates one of a batch's services from stopping the work on the others.
func (s *Server) checkWholeBatch(ctx context.Context, c *call, id string) error {
	own, err := s.Operator.Batch(ctx, c.Scope, id)
	if err != nil {
		return err
	}
	whole, err := s.Operator.Batch(ctx, fleet.Everything, id)
	if err == nil && len(own.Steps) < len(whole.Steps) {
		err = fleet.Errorf(fleet.Forbidden, "%s may not stop this batch. Ask %s, who started it, or an admin of Argosy.", c.Name, own.Actor)
	}
	return err
}
