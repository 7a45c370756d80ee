package api

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"argosy.example/argosy/internal/auth"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/text"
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
	// Event is the type of a stream's messages, for the OpenAPI file.
	Event reflect.Type
}

// call is one request's caller, and its entry for the audit log.
type call struct {
	auth.Identity
	// Scope is where the caller has the route's right.
	Scope fleet.Scope
	// Audit may be given a Target, Reason and Detail by the handler.
	Audit   fleet.AuditEntry
	Request *http.Request
	Writer  http.ResponseWriter
}

type callKey struct{}

// none is the input of a route that takes nothing, and the reply of one that returns nothing.
type none struct{}

// List is the form of every list.
type List[T any] struct {
	Items []T `json:"items"`
	Total int `json:"total" doc:"How many match, on all pages."`
}

func listOf[T any](items []T) List[T] { return List[T]{Items: items, Total: len(items)} }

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

// handleStream registers a route that writes its own reply to c.Writer: events, CSV or a WebSocket.
// The handler checks the request, and returns the function that writes; its errors are problems.
func handleStream[In any](s *Server, r route, contentType string, handler func(context.Context, *call, *In) (func(), error)) {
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
			problem := problemOf(err)
			c.Audit.Result, c.Audit.Message = fleet.AuditResult(err), problem.Detail
			s.audit(ctx, c)
			return nil, problem
		}
		// Written before the reply, so that whoever sees the reply can find the entry.
		c.Audit.Result = cmp.Or(c.Audit.Result, fleet.AuditOK)
		s.audit(ctx, c)
		return out, nil
	})
}

func (s *Server) operation(r route) huma.Operation {
	method, path, _ := strings.Cut(r.Pattern, " ")
	if r.Right == "" {
		panic("the route " + r.ID + " declares no right")
	}
	operation := huma.Operation{
		OperationID: r.ID, Method: method, Path: Prefix + path, Summary: r.Summary, DefaultStatus: r.Status,
		Tags: []string{strings.Split(path, "/")[1]}, Extensions: map[string]any{"x-right": r.Right},
		Middlewares: huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) { s.admit(r, ctx, next) }},
	}
	if r.Right != ownCheck {
		operation.Security = []map[string][]string{{"bearer": {}}}
	}
	return operation
}

// admit checks the caller before the request is read.
func (s *Server) admit(r route, ctx huma.Context, next func(huma.Context)) {
	request, writer := humago.Unwrap(ctx)
	c := &call{Request: request, Writer: writer, Audit: fleet.AuditEntry{From: addressOf(request), Target: targetOf(request)}}
	if r.Audited || (request.Method != http.MethodGet && !r.Unaudited) {
		c.Audit.Action = r.ID
	}
	err := checkOrigin(request)
	if err == nil && r.Right != ownCheck {
		if c.Identity, err = s.identify(request); err != nil {
			c.Audit.Action = "" // strangers must not be able to fill the log
		}
	}
	if err == nil && r.Right != ownCheck && r.Right != anyCaller && !c.Has(r.Right) {
		c.Audit.Action = r.ID
		err = fleet.Errorf(fleet.Forbidden, "%s does not have the right %q, which this needs. Ask an admin of Argosy for it.", c.Name, r.Right)
	}
	if err == nil {
		c.Scope = c.Caller.Scope(r.Right)
		next(huma.WithValue(ctx, callKey{}, c))
		c.Audit.Message = "The request is not valid." // audited below only if the handler never ran
	} else {
		defer writeProblem(writer, problemOf(err))
		c.Audit.Message = err.Error()
	}
	if c.Name != "" {
		c.Audit.Result = fleet.AuditRefused
		s.audit(ctx.Context(), c)
	}
}

// audit writes the call's entry, if it has one, once.
func (s *Server) audit(ctx context.Context, c *call) {
	entry := c.Audit
	if c.Audit.Action = ""; entry.Action == "" {
		return
	}
	entry.At, entry.Actor = time.Now().UTC(), cmp.Or(c.Name, "anonymous")
	entry.Target, entry.Message = text.Shorten(entry.Target, 500), text.Shorten(entry.Message, 2000)
	ctx = context.WithoutCancel(ctx)
	if err := errors.Join(s.Store.Audit(ctx, entry), s.Observer.Note(ctx, entry)); err != nil {
		slog.Error("Could not write to the audit log", "action", entry.Action, "actor", entry.Actor, "target", entry.Target, "result", entry.Result, "error", err)
	}
}

func addressOf(r *http.Request) string {
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	return host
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
