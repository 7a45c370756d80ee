package handler

import (
	"context"
	"fmt"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
)

// Problems are the failing services, grouped by cause.
type Problems struct {
	Items        []fleet.ProblemGroup `json:"items" doc:"Production first, then the newest; at most 50, without those acknowledged."`
	Total        int                  `json:"total" doc:"How many groups there are."`
	Services     int                  `json:"services" doc:"How many services they hold."`
	Acknowledged List[fleet.Service]  `json:"acknowledged" doc:"At most 50."`
}

// AcknowledgeRequest keeps a problem out of the way.
type AcknowledgeRequest struct {
	Note      string    `json:"note" maxLength:"500"`
	Until     time.Time `json:"until" doc:"Within 90 days. It also ends when the service recovers."`
	SameCause bool      `json:"sameCause,omitzero" required:"false" doc:"Also every service in its group of /problems."`
}

func (s *Server) problemRoutes() {
	handle(s, route{ID: "list-problems", Pattern: "GET /problems", Right: fleet.RightRead, Summary: "List the failing services, grouped by cause"},
		func(ctx context.Context, c *call, _ *none) (Problems, error) {
			p := s.Inspect.Problems(ctx, c.Scope)
			acknowledged := List[fleet.Service]{Items: s.Index.Present(p.Acknowledged[:min(len(p.Acknowledged), 50)]), Total: len(p.Acknowledged)}
			return Problems{Items: p.Groups, Total: p.Total, Services: p.Services, Acknowledged: acknowledged}, nil
		})
	const path = servicePath + "/acknowledgement"
	handle(s, route{ID: "acknowledge", Pattern: "PUT " + path, Right: fleet.RightOperate, Summary: "Acknowledge a service's problem, and list the services that it covers"}, s.acknowledge)
	handleEmpty(s, route{ID: "withdraw-acknowledgement", Pattern: "DELETE " + path, Right: fleet.RightOperate, Summary: "End an acknowledgement"},
		func(ctx context.Context, c *call, in *ServicePath) error {
			service, err := s.service(c, *in)
			if err != nil {
				return err
			}
			return s.Inspect.Withdraw(ctx, &service)
		})
}

func (s *Server) acknowledge(ctx context.Context, c *call, in *struct {
	ServicePath
	Body AcknowledgeRequest
},
) (keys List[fleet.ServiceKey], err error) {
	service, err := s.liveService(c, in.ServicePath)
	if err != nil {
		return keys, err
	}
	services := []*fleet.Service{&service}
	if in.Body.SameCause {
		services = s.Inspect.SameCause(c.Scope, &service)
	}
	for _, covered := range services {
		keys.Items = append(keys.Items, covered.ServiceKey)
	}
	c.Audit.Reason, c.Audit.Detail = in.Body.Note, fmt.Sprintf("%s, until %s", text.Count(len(services), "service"), in.Body.Until.UTC().Format(time.RFC3339))
	return listOf(keys.Items), s.Inspect.Acknowledge(ctx, services, fleet.Acknowledgement{Actor: c.Name, Note: in.Body.Note, Until: in.Body.Until})
}
