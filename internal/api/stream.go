package api

import (
	"context"
	"io"
	"net/http"
	"reflect"
	"time"

	"github.com/go-json-experiment/json"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
)

const (
	// streamPause gathers a busy fleet's changes into few events.
	streamPause = 50 * time.Millisecond
	keepalive   = 15 * time.Second
	// writePatience ends the stream of a reader that has stopped reading.
	writePatience = 30 * time.Second
)

// FleetChange is the data of a "change" event. The first event of a stream has reset set.
type FleetChange struct {
	Services  []fleet.Service `json:"services" doc:"New or changed. A change to a service's runs is one too."`
	Removed   []int64         `json:"removed" doc:"Ids of services that are gone."`
	Reset     bool            `json:"reset" doc:"Anything may have changed: fetch again."`
	Instances bool            `json:"instances" doc:"An instance's settings or state changed."`
	Topology  bool            `json:"topology" doc:"Clusters, mappings or environments' notes changed."`
}

func (s *Server) streamRoutes() {
	handleStream(s, route{ID: "stream-changes", Pattern: "GET /stream", Right: fleet.RightRead, Stream: true, Summary: "Follow the fleet: server-sent \"change\" events, each a FleetChange", Event: reflect.TypeFor[FleetChange]()},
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
	for err := events.send("change", FleetChange{Reset: true}); err == nil; {
		select {
		case <-ctx.Done():
			return
		case <-idle.C:
			err = events.keepAlive()
		case <-changes.Ready:
			if change := s.visible(c.Scope, changes.Take()); !reflect.ValueOf(change).IsZero() {
				err = events.send("change", change)
			}
			time.Sleep(streamPause)
		}
	}
}

// visible is the part of a change that a scope may know of.
func (s *Server) visible(scope fleet.Scope, change index.Change) FleetChange {
	shown := FleetChange{Reset: change.Everything, Instances: change.Instances, Topology: change.Topology}
	if shown.Reset {
		return shown
	}
	var services []*fleet.Service
	for _, service := range change.Services {
		if !service.After.Gone && scope.Covers(service.After) {
			services = append(services, service.After)
		} else if service.Before != nil && scope.Covers(service.Before) {
			shown.Removed = append(shown.Removed, service.After.ID)
		}
	}
	if len(services) > 0 {
		shown.Services = s.Index.Present(services)
	}
	return shown
}

// eventWriter writes server-sent events.
type eventWriter struct{ http.ResponseWriter }

func (w eventWriter) send(event string, data any) error {
	encoded, err := json.Marshal(data, wireFormat)
	if err != nil {
		return err
	}
	return w.write("event: " + event + "\ndata: " + string(encoded) + "\n\n")
}

func (w eventWriter) keepAlive() error { return w.write(":\n\n") }

func (w eventWriter) write(text string) error {
	controller := http.NewResponseController(w.ResponseWriter)
	_ = controller.SetWriteDeadline(time.Now().Add(writePatience))
	defer controller.SetWriteDeadline(time.Time{}) //nolint:errcheck // as above: not every writer has deadlines
	if _, err := io.WriteString(w.ResponseWriter, text); err != nil {
		return err
	}
	return controller.Flush()
}
