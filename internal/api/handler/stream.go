package handler

import (
	"context"
	"reflect"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
)

// streamPause gathers a busy fleet's changes into few events.
const streamPause = 100 * time.Millisecond

func (s *Server) streamRoutes() {
	handleStream(s, route{ID: "stream-changes", Pattern: "GET /stream", Right: fleet.RightRead, Stream: true, Summary: "Follow the fleet: server-sent \"change\" events, each a FleetChange", Event: reflect.TypeFor[api.FleetChange]()},
		"text/event-stream", func(ctx context.Context, c *call, _ *none) (func(), error) {
			return func() { s.streamChanges(ctx, c) }, nil
		})
}

func (s *Server) streamChanges(ctx context.Context, c *call) {
	ctx, cancel := s.whileAllowed(ctx, c)
	defer cancel()
	changes, events := s.Index.Subscribe(ctx), eventWriter{c.Writer}
	idle := time.NewTicker(keepalive)
	defer idle.Stop()
	for err := events.send("change", api.FleetChange{Reset: true}); err == nil; {
		select {
		case <-ctx.Done():
			return
		case <-idle.C:
			err = events.keepAlive()
		case <-changes.Ready:
			if change, services := visible(c.Scope, changes.Take()); len(services) > 0 || !reflect.ValueOf(change).IsZero() {
				err = s.sendChange(events, change, services)
			}
			time.Sleep(streamPause)
		}
	}
}

// visible is the part of a change that a scope may know of, with its services apart.
func visible(scope fleet.Scope, change index.Change) (shown api.FleetChange, services []*fleet.Service) {
	shown = api.FleetChange{Reset: change.Everything, Instances: change.Instances, Topology: change.Topology}
	if shown.Reset {
		return shown, nil
	}
	for _, service := range change.Services {
		if !service.After.Gone && scope.Covers(service.After) {
			services = append(services, service.After)
		} else if service.Before != nil && scope.Covers(service.Before) {
			shown.Removed = append(shown.Removed, service.After.ID)
		}
	}
	return shown, services
}

func (s *Server) sendChange(events eventWriter, change api.FleetChange, services []*fleet.Service) error {
	return s.encoded.splice(s.Index, change, services, "event: change\ndata: ", "\n\n", events.write)
}
