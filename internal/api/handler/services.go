package handler

import (
	"cmp"
	"context"
	"time"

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

// MaxPage is the most services in one reply.
const MaxPage = 10_000

type serviceQuery struct {
	index.Filter
	Sort   string `query:"sort" default:"name" doc:"name, status, health, sync, lastOperation, targetVersion, environment, cluster, instance or urgency, with a minus in front for descending."`
	Offset int    `query:"offset" minimum:"0"`
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"10000"`
}

// ServiceRow is the part of a service that a table shows, in about a quarter of the bytes.
type ServiceRow struct {
	fleet.ServiceKey
	Cluster       string         `json:"cluster"`
	Environment   string         `json:"environment"`
	Status        fleet.Status   `json:"status" enum:"success,failed,running,pending,cancelled"`
	Health        string         `json:"health"`
	Sync          string         `json:"sync"`
	TargetVersion string         `json:"targetVersion"`
	LastOperation RowOperation   `json:"lastOperation,omitzero"`
	Stale         bool           `json:"stale,omitzero"`
	SeenAt        time.Time      `json:"seenAt,omitzero"`
	Problem       *fleet.Problem `json:"problem,omitzero"`
	Pause         *fleet.Pause   `json:"pause,omitzero"`
}

// RowOperation is the result of a service's latest run.
type RowOperation struct {
	Status    fleet.Status `json:"status" enum:"success,failed,running,pending"`
	At        time.Time    `json:"at" doc:"When it ended, or else began."`
	DryRun    bool         `json:"dryRun,omitzero"`
	Cancelled bool         `json:"cancelled,omitzero"`
}

// Facets are the choices of each filter.
type Facets struct {
	Facets map[index.Dimension][]index.FacetValue `json:"facets" doc:"By the name of the filter's parameter; at most 500 values each, the commonest first."`
	Total  int                                    `json:"total"`
}

// Overview answers "what needs me?".
type Overview struct {
	Total        int                  `json:"total"`
	Counts       map[fleet.Status]int `json:"counts"`
	Problems     List[fleet.Service]  `json:"problems" doc:"Production first, then the newest; at most 50, without those acknowledged."`
	Acknowledged int                  `json:"acknowledged"`
	Paused       List[fleet.Service]  `json:"paused" doc:"Services whose auto-sync someone has paused; at most 50."`
	Instances    []fleet.Instance     `json:"instances"`
	Unclassified []fleet.Cluster      `json:"unclassified" doc:"Clusters of which nobody has said whether they are production."`
}

func (s *Server) serviceRoutes() {
	read := fleet.RightRead
	handle(s, route{ID: "get-overview", Pattern: "GET /overview", Right: read, Summary: "Get what needs attention"}, s.overview)
	handle(s, route{ID: "list-services", Pattern: "GET /services", Right: read, Summary: "List, filter and sort services"}, s.listServices)
	handle(s, route{ID: "list-service-rows", Pattern: "GET /services/rows", Right: read, Summary: "List services with only what a table shows"}, s.listRows)
	handle(s, route{ID: "get-facets", Pattern: "GET /services/facets", Right: read, Summary: "Count services by each filter's values"},
		func(_ context.Context, c *call, filter *index.Filter) (Facets, error) {
			if err := filter.Check(); err != nil {
				return Facets{}, err
			}
			facets, total := s.Index.Facets(c.Scope, filter)
			return Facets{Facets: facets, Total: total}, nil
		})
	handle(s, route{ID: "find-service", Pattern: "GET /services/lookup", Right: read, Summary: "Find the service that a short name means"},
		func(_ context.Context, c *call, in *struct {
			Ref    string `query:"ref" required:"true" maxLength:"700" doc:"NAME, APP-NAMESPACE/NAME or INSTANCE/APP-NAMESPACE/NAME."`
			OrGone bool   `query:"orGone" doc:"Take a service that is gone when no live one matches."`
		},
		) (fleet.Service, error) {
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
		c.Audit.Action, c.Audit.Detail = c.route.ID, "The service is beyond their grants."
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

func (s *Server) selectPage(c *call, in *serviceQuery) (page []*fleet.Service, total int, err error) {
	order, err := index.ParseOrder(in.Sort)
	if err == nil {
		err = in.Check()
	}
	if err == nil {
		page, total = s.Index.SelectPage(c.Scope, &in.Filter, order, in.Offset, in.Limit)
	}
	return page, total, err
}

func (s *Server) listServices(_ context.Context, c *call, in *serviceQuery) (servicePage, error) {
	page, total, err := s.selectPage(c, in)
	return servicePage{s, page, total}, err
}

func (s *Server) listRows(_ context.Context, c *call, in *serviceQuery) (List[ServiceRow], error) {
	page, total, err := s.selectPage(c, in)
	rows := make([]ServiceRow, len(page))
	for i, service := range page {
		rows[i] = ServiceRow{
			ServiceKey: service.ServiceKey, Cluster: service.Cluster, Environment: service.Environment, Status: service.Status,
			Health: service.Health, Sync: service.Sync, TargetVersion: service.TargetVersion, Problem: service.Problem, Pause: service.Pause,
		}
		rows[i].Stale, rows[i].SeenAt = s.Index.Staleness(service.Instance)
		if op := service.LastOperation; op != nil {
			rows[i].LastOperation = RowOperation{Status: op.Status, At: *cmp.Or(op.FinishedAt, &op.StartedAt), DryRun: op.DryRun, Cancelled: op.Cancelled}
		}
	}
	return List[ServiceRow]{Items: rows, Total: total}, err
}

const overviewRows = 50

func (s *Server) overview(_ context.Context, c *call, _ *none) (Overview, error) {
	overview := Overview{Instances: s.Index.Instances(c.Scope)}
	overview.Counts, overview.Total = s.Index.Counts(c.Scope)
	var problems, paused []*fleet.Service
	now := time.Now()
	for _, service := range s.Index.Select(c.Scope, &index.Filter{Flag: []string{"problem", "paused"}}) {
		if service.Pause != nil {
			paused = append(paused, service)
		}
		switch {
		case service.Problem == nil:
		case service.Acknowledgement.Holds(now):
			overview.Acknowledged++
		default:
			problems = append(problems, service)
		}
	}
	index.ByUrgency.Sort(problems)
	firstOf := func(services []*fleet.Service) List[fleet.Service] {
		return List[fleet.Service]{Items: s.Index.Present(services[:min(len(services), overviewRows)]), Total: len(services)}
	}
	overview.Problems, overview.Paused = firstOf(problems), firstOf(paused)
	for _, cluster := range s.Index.Clusters(c.Scope) {
		if cluster.Unclassified {
			overview.Unclassified = append(overview.Unclassified, cluster)
		}
	}
	return overview, nil
}
