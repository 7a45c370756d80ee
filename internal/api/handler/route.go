package handler

import (
	"context"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/audit"
	"argosy.example/argosy/internal/auth"
	"argosy.example/argosy/internal/fleet"
)

// Two rules that are no right of a caller's.
const (
	// anyCaller is for a route that needs a token or a session, whatever its rights.
	anyCaller fleet.Right = "any"
	// ownCheck is for a route whose handler checks a credential of its own.
	ownCheck fleet.Right = "none"
)

// route declares an operation. Every one names the right that it needs.
type route struct {
	// ID is the operation's id, and its action in the audit log.
	ID string
	// Pattern is the method and the path below Prefix, as in "GET /services".
	Pattern string
	Right   fleet.Right
	Summary string
	// Status is that of success, if not 200 (or 204, for an empty reply).
	Status int
	// Unaudited is for a POST that changes nothing. All else but GET is audited.
	Unaudited bool
	// Audited is for a GET that must be, such as a shell.
	Audited bool
	// Stream is for a reply that stays open, and so counts towards its caller's limit.
	Stream bool
	// Revokes is for a write that may change what the callers of open streams may do.
	Revokes bool
	// Event is the type of a stream's messages, for the OpenAPI file.
	Event reflect.Type
}

// call is one request's caller, and its entry for the audit log.
type call struct {
	auth.Identity
	// Scope is where the caller has the route's right.
	Scope fleet.Scope
	// Audit may be given a Target, Reason and Detail by the handler.
	Audit   audit.Request
	Request *http.Request
	Writer  http.ResponseWriter

	route route
	// about is the service that the handler has looked up, if any.
	about *fleet.ServiceKey
}

type callKey struct{}

// none is the input of a route that takes nothing, and the reply of one that returns nothing.
type none struct{}

// handle registers a route that replies with JSON.
func handle[In, Out any](s *Server, r route, handler func(context.Context, *call, *In) (Out, error)) {
	register(s, s.operation(r), func(ctx context.Context, c *call, in *In) (*struct{ Body Out }, error) {
		out, err := handler(ctx, c, in)
		return &struct{ Body Out }{out}, err
	})
}

// handleEmpty registers a route that replies with 204.
func handleEmpty[In any](s *Server, r route, handler func(context.Context, *call, *In) error) {
	register(s, s.operation(r), func(ctx context.Context, c *call, in *In) (*none, error) { return nil, handler(ctx, c, in) })
}

// handleRaw registers a route that writes its own reply to c.Writer, such as a WebSocket.
// The handler checks the request, and returns the function that writes; its errors are problems.
func handleRaw[In any](s *Server, r route, contentType string, handler func(context.Context, *call, *In) (func(), error)) {
	operation := s.operation(r)
	content := new(huma.MediaType)
	if r.Event != nil {
		content.Schema = s.huma.OpenAPI().Components.Schemas.Schema(r.Event, true, "")
	}
	operation.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{contentType: content}}}
	register(s, operation, func(ctx context.Context, c *call, in *In) (*huma.StreamResponse, error) {
		write, err := handler(ctx, c, in)
		return &huma.StreamResponse{Body: func(huma.Context) {
			c.Writer.Header().Set("Content-Type", contentType)
			c.Writer.Header().Set("X-Accel-Buffering", "no")
			write()
		}}, err
	})
}

func register[In, Out any](s *Server, operation huma.Operation, handler func(context.Context, *call, *In) (*Out, error)) {
	huma.Register(s.huma, operation, func(ctx context.Context, in *In) (*Out, error) {
		c, _ := ctx.Value(callKey{}).(*call)
		out, err := handler(ctx, c, in)
		if err != nil {
			return nil, s.fail(ctx, c, err)
		}
		if c.route.Revokes {
			s.streams.recheck()
		}
		// Written before the reply, so that whoever sees the reply can find the entry.
		s.finish(ctx, c, nil)
		return out, nil
	})
}

func (s *Server) operation(r route) huma.Operation {
	method, path, _ := strings.Cut(r.Pattern, " ")
	if r.Right == "" {
		panic("the route " + r.ID + " declares no right")
	}
	operation := huma.Operation{
		OperationID: r.ID, Method: method, Path: api.Prefix + path, Summary: r.Summary, DefaultStatus: r.Status,
		Tags: []string{strings.Split(path, "/")[1]}, Extensions: map[string]any{"x-right": r.Right},
		Middlewares: huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) { s.admit(r, ctx, next) }},
	}
	if r.Right != ownCheck {
		operation.Security = []map[string][]string{{"bearer": {}}}
	}
	return operation
}

// targetOf names what a request is about by its path's parameters.
func targetOf(r *http.Request) string {
	var parts []string
	for _, name := range []string{"instance", "appNamespace", "name", "id"} {
		if value := r.PathValue(name); value != "" {
			parts = append(parts, value)
		}
	}
	return strings.Join(parts, "/")
}
