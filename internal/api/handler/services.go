package handler

import (
	"context"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
)

// servicePath is the start of every route about one service.
const servicePath = "/services/{instance}/{appNamespace}/{name}"

// ServicePath holds its parameters.
type ServicePath struct {
	Instance     string `path:"instance"`
	AppNamespace string `path:"appNamespace"`
	Name         string `path:"name"`
}

func (s *Server) serviceRoutes() {
	read := fleet.RightRead
	handle(s, route{ID: "get-overview", Pattern: "GET /overview", Right: read, Summary: "Get what needs attention"},
		func(ctx context.Context, c *call, _ *none) (api.Overview, error) {
			overview := s.Index.Overview(c.Scope)
			if s.Alerts != nil {
				overview.Notices, _ = s.Alerts.Trouble(ctx, c.Scope) // the overview is served even while the database is away
			}
			return overview, nil
		})
	handle(s, route{ID: "list-services", Pattern: "GET /services", Right: read, Summary: "List, filter and sort services"}, s.listServices)
	handle(s, route{ID: "list-service-rows", Pattern: "GET /services/rows", Right: read,
		Summary: "List services with only what a table shows"}, s.listRows)
	handle(s, route{ID: "get-facets", Pattern: "GET /services/facets", Right: read, Summary: "Count services by each filter's values"},
		func(_ context.Context, c *call, filter *fleet.Filter) (api.Facets, error) {
			if err := filter.Check(); err != nil {
				return api.Facets{}, err
			}
			facets, total := s.Index.Facets(c.Scope, filter)
			return api.Facets{Facets: facets, Total: total}, nil
		})
	handle(s, route{ID: "find-service", Pattern: "GET /services/lookup", Right: read, Summary: "Find the service that a short name means"},
		func(_ context.Context, c *call, in *api.Lookup) (fleet.Service, error) {
			return s.Index.Resolve(c.Scope, in.Ref, in.OrGone)
		})
	handle(s, route{ID: "get-service", Pattern: "GET " + servicePath, Right: read, Summary: "Get a service, which may be gone"},
		func(_ context.Context, c *call, in *ServicePath) (fleet.Service, error) { return s.service(c, *in) })
}

// service finds a service, which may be gone, on which the caller has the route's right.
func (s *Server) service(c *call, path ServicePath) (fleet.Service, error) {
	key := fleet.ServiceKey{Instance: path.Instance, AppNamespace: path.AppNamespace, Name: path.Name}
	service, err := s.Index.Get(c.Scope, key)
	if err == nil {
		c.about = &key
		return service, nil
	}
	if _, hidden := s.Index.Get(c.Caller.Scope(fleet.RightRead), key); hidden == nil {
		err = fleet.Errorf(fleet.Forbidden, "%s may see %s, but not do this to it. Ask an admin of Argosy for the right.", c.Name, key)
	} else if _, absent := s.Index.Get(fleet.Everything, key); absent == nil {
		// The caller is told that there is no such service, but it is a refusal all the same.
		c.Audit.Always, c.Audit.Detail = true, "The service is beyond their grants."
	}
	return service, err
}

// liveService is service for a route that needs the application to exist.
func (s *Server) liveService(c *call, path ServicePath) (fleet.Service, error) {
	service, err := s.service(c, path)
	if err == nil && service.Gone {
		err = fleet.Errorf(fleet.NotFound, "%s is gone: its application or its instance was removed. Only its runs remain.", service.ServiceKey)
	}
	return service, err
}

func (s *Server) selectPage(c *call, in *api.ServiceQuery) (page []*fleet.Service, total int, err error) {
	order, err := index.ParseOrder(in.Sort)
	if err == nil {
		err = in.Check()
	}
	if err == nil {
		page, total = s.Index.SelectPage(c.Scope, &in.Filter, order, in.Offset, in.Limit)
	}
	return page, total, err
}

func (s *Server) listServices(_ context.Context, c *call, in *api.ServiceQuery) (servicePage, error) {
	page, total, err := s.selectPage(c, in)
	return servicePage{s, page, total}, err
}

func (s *Server) listRows(_ context.Context, c *call, in *api.ServiceQuery) (api.List[api.ServiceRow], error) {
	page, total, err := s.selectPage(c, in)
	return api.List[api.ServiceRow]{Items: s.Index.Rows(page), Total: total}, err
}
