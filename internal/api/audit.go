package api

import (
	"context"
	"strconv"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
)

// Page is a list that is read from the newest, a page at a time.
type Page[T any] struct {
	List[T]
	Next string `json:"next,omitzero" doc:"Pass as after for the next page. Absent on the last."`
}

// Period filters by time.
type Period struct {
	Since time.Time `query:"since"`
	Until time.Time `query:"until"`
}

type auditQuery struct {
	Period
	Actor  []string `query:"actor,explode" maxItems:"100"`
	Action []string `query:"action,explode" maxItems:"100"`
	Target []string `query:"target,explode" maxItems:"100"`
	Result []string `query:"result,explode" enum:"ok,refused,failed"`
	After  int64    `query:"after"`
	Limit  int      `query:"limit" default:"100" minimum:"1" maximum:"1000"`
}

func (s *Server) auditRoutes() {
	handle(s, route{ID: "list-audit", Pattern: "GET /audit", Right: fleet.RightAdmin, Summary: "Read the audit log, newest first"},
		func(ctx context.Context, _ *call, in *auditQuery) (page Page[fleet.AuditEntry], err error) {
			page.Items, page.Total, err = s.Store.AuditLog(ctx, store.AuditQuery{
				Since: in.Since, Until: in.Until, Actors: in.Actor, Actions: in.Action, Targets: in.Target, Results: in.Result,
				BeforeID: in.After, Limit: in.Limit + 1,
			})
			if len(page.Items) > in.Limit {
				page.Items = page.Items[:in.Limit]
				page.Next = strconv.FormatInt(page.Items[in.Limit-1].ID, 10)
			}
			return page, err
		})
}
