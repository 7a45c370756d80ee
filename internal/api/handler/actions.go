package handler

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/service/operate"
)

// intending is a request's body, which embeds operate.Intent.
type intending[Body any] interface {
	*Body
	Common() *api.Intent
}

// handleAction registers a POST on a live service, whose body may be left out.
func handleAction[Body any, B intending[Body], Out any](s *Server, r route, act func(context.Context, *call, *fleet.Service, Body) (Out, error)) {
	r.Pattern, r.Right = "POST "+servicePath+r.Pattern, fleet.RightOperate
	handle(s, r, func(ctx context.Context, c *call, in *struct {
		ServicePath
		Body *Body
	},
	) (Out, error) {
		body := cmp.Or(in.Body, new(Body))
		intent := B(body).Common()
		intent.Actor, c.Audit.Reason = c.Name, intent.Reason
		service, err := s.liveService(c, in.ServicePath)
		if err != nil {
			return *new(Out), err
		}
		return act(ctx, c, &service, *body)
	})
}

// handleChange is handleAction for one whose reply is the service as it then is.
func handleChange[Body any, B intending[Body]](s *Server, r route, act func(context.Context, *call, *fleet.Service, Body) error) {
	handleAction[Body, B](s, r, func(ctx context.Context, c *call, service *fleet.Service, body Body) (fleet.Service, error) {
		if err := act(ctx, c, service, body); err != nil {
			return fleet.Service{}, err
		}
		return s.Index.Get(fleet.Everything, service.ServiceKey)
	})
}

func (s *Server) actionRoutes() {
	handleAction(s, route{ID: "sync", Pattern: "/sync", Status: http.StatusAccepted, Summary: "Start a sync"}, s.sync)
	handleAction(s, route{ID: "rollback", Pattern: "/rollback", Status: http.StatusAccepted, Summary: "Start a rollback"}, s.rollback)
	handleChange(s, route{ID: "cancel", Pattern: "/cancel", Summary: "Stop the running operation"},
		func(ctx context.Context, _ *call, service *fleet.Service, r api.CancelRequest) error {
			return s.Operator.Cancel(ctx, service, r.Run)
		})
	handleChange(s, route{ID: "refresh", Pattern: "/refresh", Summary: "Have Argo CD compare with Git now"},
		func(ctx context.Context, _ *call, service *fleet.Service, r api.RefreshRequest) error {
			return s.Operator.Refresh(ctx, service, r.Hard)
		})
	handleChange(s, route{ID: "pause", Pattern: "/pause", Summary: "Turn auto-sync off, and save its policy"},
		func(ctx context.Context, _ *call, service *fleet.Service, r api.Intent) error {
			return s.Operator.Pause(ctx, service, r)
		})
	handleChange(s, route{ID: "resume", Pattern: "/resume", Summary: "Put the saved auto-sync policy back"},
		func(ctx context.Context, _ *call, service *fleet.Service, r api.Intent) error {
			return s.Operator.Resume(ctx, service, r)
		})
	handleChange(s, route{ID: "resource-action", Pattern: "/resource-actions", Summary: "Run one of Argo CD's actions on a resource"},
		func(ctx context.Context, c *call, service *fleet.Service, r api.ResourceActionRequest) error {
			c.Audit.Detail = r.Action + " " + r.Resource.Kind + "/" + r.Resource.Name
			return s.Operator.RunResourceAction(ctx, service, r)
		})

	read := fleet.RightRead
	handle(s, route{ID: "get-action", Pattern: "GET /actions/{id}", Right: read,
		Summary: "Tell whether a sync or rollback has left its service healthy"},
		func(ctx context.Context, c *call, in *IDPath) (api.Progress, error) {
			return s.Operator.Progress(ctx, c.Scope, in.ID)
		})
	handle(s, route{ID: "get-abilities", Pattern: "GET " + servicePath + "/abilities", Right: read,
		Summary: "Tell what can be done to a service, and whether a pause would hold"}, s.abilities)
	handle(s, route{ID: "preview-sync", Pattern: "GET " + servicePath + "/sync-preview", Right: read,
		Summary: "List what a sync to the target would change and prune"}, s.previewSync)
	handle(s, route{ID: "plan-rollback", Pattern: "GET " + servicePath + "/rollback-plan", Right: read,
		Summary: "Tell what a rollback would do"}, s.planRollback)
	handle(s, route{ID: "list-resource-actions", Pattern: "GET " + servicePath + "/resource-actions", Right: read,
		Summary: "List the actions of one resource, or of a service's workloads"}, s.listResourceActions)
}

func (s *Server) sync(ctx context.Context, c *call, service *fleet.Service, r api.SyncRequest) (api.Progress, error) {
	c.Audit.Detail = operate.DescribeSync(&r)
	action, err := s.Operator.Sync(ctx, service, r)
	if err != nil {
		return api.Progress{}, err
	}
	return s.Operator.Started(ctx, action)
}

func (s *Server) rollback(ctx context.Context, c *call, service *fleet.Service, r api.RollbackRequest) (api.Progress, error) {
	action, plan, err := s.Operator.Rollback(ctx, service, r)
	if plan.Run.Number != 0 {
		c.Audit.Detail = fmt.Sprintf("Back to run %d (%s).", plan.Run.Number, plan.Run.Revision)
	}
	if err != nil {
		return api.Progress{}, err
	}
	notes := []string{c.Audit.Detail + " " + plan.Note}
	if plan.AutoSync {
		c.Audit.Detail += " Auto-sync was paused."
		notes = append(notes, fmt.Sprintf("Auto-sync is paused until 'argosy resume %s'.", service.ServiceKey))
		if outlook := s.Operator.PauseOutlook(ctx, service); outlook.Holds != "yes" {
			notes = append(notes, strings.TrimSpace(outlook.Reason+" "+outlook.Remedy))
		}
	}
	progress, err := s.Operator.Started(ctx, action)
	progress.Notes = notes
	return progress, err
}

func (s *Server) abilities(ctx context.Context, c *call, in *ServicePath) (api.Abilities, error) {
	service, err := s.liveService(c, *in)
	if err != nil {
		return api.Abilities{}, err
	}
	return s.Operator.Abilities(ctx, c.Caller, &service)
}

func (s *Server) previewSync(ctx context.Context, c *call, in *ServicePath) (api.List[api.PlannedChange], error) {
	service, err := s.liveService(c, *in)
	if err != nil {
		return api.List[api.PlannedChange]{}, err
	}
	changes, err := s.Operator.Preview(ctx, &service)
	return api.ListOf(changes), err
}

func (s *Server) planRollback(ctx context.Context, c *call, in *struct {
	ServicePath
	To int `query:"to" minimum:"0" doc:"A run's number."`
},
) (api.RollbackPlan, error) {
	service, err := s.liveService(c, in.ServicePath)
	if err != nil {
		return api.RollbackPlan{}, err
	}
	return s.Operator.PlanRollback(ctx, &service, in.To)
}

func (s *Server) listResourceActions(ctx context.Context, c *call, in *struct {
	ServicePath
	Resource string `query:"resource" maxLength:"1000" doc:"KIND/NAME, KIND/NAMESPACE/NAME or GROUP/KIND/NAMESPACE/NAME."`
},
) (list api.List[api.ResourceActions], err error) {
	var only fleet.ResourceRef
	if in.Resource != "" {
		if only, err = fleet.ParseResource(in.Resource); err != nil {
			return list, err
		}
	}
	service, err := s.liveService(c, in.ServicePath)
	if err != nil {
		return list, err
	}
	actions, err := s.Operator.ResourceActions(ctx, &service, only)
	return api.ListOf(actions), err
}
