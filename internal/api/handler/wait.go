package handler

import (
	"context"
	"strconv"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
)

type progressInput struct {
	IDPath
	api.Settle
}

type verdictInput struct {
	api.Settle
	Body api.VerdictRequest
}

func (s *Server) waitRoutes() {
	read := fleet.RightRead
	handle(s, route{ID: "get-action", Pattern: "GET /actions/{id}", Right: read, Summary: "Tell whether a sync or rollback has left its service healthy"},
		func(ctx context.Context, c *call, in *progressInput) (api.Progress, error) {
			return s.Operator.Progress(ctx, c.Scope, in.ID, time.Duration(in.SettleSeconds)*time.Second)
		})
	handle(s, route{ID: "judge-services", Pattern: "POST /verdicts", Right: read, Unaudited: true, Summary: "Tell whether services run a revision, and are well"},
		func(ctx context.Context, c *call, in *verdictInput) (api.List[api.ServiceVerdict], error) {
			// The query is read again, since in a request with a body the default replaces a 0.
			if given, err := strconv.Atoi(c.Request.URL.Query().Get("settleSeconds")); err == nil {
				in.SettleSeconds = given
			}
			return listed(s.Operator.Verdicts(ctx, c.Scope, in.Body, time.Duration(in.SettleSeconds)*time.Second))
		})
	handleEmpty(s, route{ID: "request-refresh", Pattern: "POST " + servicePath + "/refresh-requests", Right: read,
		Summary: "Have Argo CD compare with Git, at a limited rate"},
		func(ctx context.Context, c *call, in *ServicePath) error {
			service, err := s.liveService(c, *in)
			if err != nil {
				return err
			}
			return s.Operator.RefreshSoon(ctx, &service)
		})
}
