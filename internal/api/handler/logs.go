package handler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
	"argosy.example/argosy/internal/service/logs"
)

type logsInput struct {
	ServicePath
	api.LogQuery
}

func (s *Server) openLogs(ctx context.Context, c *call, in *logsInput) (logs.Stream, error) {
	service, err := s.service(c, in.ServicePath)
	if err != nil {
		return nil, err
	}
	return s.Logs.Open(ctx, service, logs.Request{
		Source: in.Source, Pod: in.Pod, Container: in.Container, Follow: in.Follow, Previous: in.Previous, Tail: in.Tail,
		Since: in.Since, Until: in.Until, Search: in.Search, Grep: in.Grep, Download: in.Format == "text",
	})
}

func (s *Server) logRoutes() {
	handleStream(s, route{ID: "stream-logs", Pattern: "GET " + servicePath + "/logs", Right: fleet.RightLogs, Stream: true,
		Summary: `Read a service's logs: server-sent "lines" events, and then "end", or "failure" with a problem`}, "text/event-stream",
		func(ctx context.Context, c *call, in *logsInput) (func(), error) {
			source, err := s.openLogs(ctx, c, in)
			return func() { s.streamLogs(ctx, c, source, in) }, err
		})
	document := s.huma.OpenAPI()
	document.Paths[api.Prefix+servicePath+"/logs"].Get.Responses["200"].Content["text/event-stream"].Schema =
		&huma.Schema{Type: huma.TypeArray, Items: document.Components.Schemas.Schema(reflect.TypeFor[fleet.LogLine](), true, "")}

	handle(s, route{ID: "list-hook-logs", Pattern: "GET " + servicePath + "/runs/{number}/hook-logs", Right: fleet.RightLogs, Summary: "List the last lines of a run's failed hooks"},
		func(ctx context.Context, c *call, in *struct {
			ServicePath
			Number int `path:"number" minimum:"1"`
		},
		) (api.List[fleet.HookLog], error) {
			service, err := s.service(c, in.ServicePath)
			if err != nil {
				return api.List[fleet.HookLog]{}, err
			}
			hookLogs, err := s.Diagnoser.HookLogs(ctx, &service, in.Number)
			return api.ListOf(hookLogs), err
		})
}

// headerWait is how long a followed log holds its headers back, so that a refusal can be a status.
const headerWait = time.Second

func (s *Server) streamLogs(ctx context.Context, c *call, source logs.Stream, in *logsInput) {
	ctx, cancel := s.whileAllowed(ctx, c)
	defer cancel()
	asText := in.Format == "text"
	out := &logWriter{eventWriter: eventWriter{c.Writer}, asText: asText, name: in.Name}
	// This goroutine alone writes. The reader waits for it, and so never runs ahead of a slow viewer.
	batches, written, ended := make(chan []fleet.LogLine), make(chan error), make(chan error, 1)
	go func() {
		ended <- source(ctx, func(lines []fleet.LogLine) error {
			batches <- lines
			return <-written
		})
	}()
	quiet := time.NewTimer(keepalive)
	defer quiet.Stop()
	if in.Follow {
		quiet.Reset(headerWait)
	}
	for {
		select {
		case lines := <-batches:
			written <- out.lines(lines)
		case <-quiet.C:
			if quiet.Reset(keepalive); out.keepAlive() != nil {
				cancel()
			}
		case err := <-ended:
			if ctx.Err() == nil && !errors.Is(err, logs.ErrInterrupted) {
				out.end(err)
			} else if !asText {
				_ = out.keepAlive() // even an early end must read as a stream
			}
			return
		}
	}
}

// A logWriter writes a log as events or as a text file.
type logWriter struct {
	eventWriter
	asText  bool
	name    string
	started bool
}

func (w *logWriter) start() {
	if w.asText && !w.started {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": w.name + ".log"}))
	}
	w.started = true
}

func (w *logWriter) keepAlive() error {
	if w.start(); w.asText {
		return w.write(nil)
	}
	return w.eventWriter.keepAlive()
}

func (w *logWriter) lines(lines []fleet.LogLine) error {
	if w.start(); !w.asText {
		return w.send("lines", lines)
	}
	var file bytes.Buffer
	for _, line := range lines {
		if !line.Time.IsZero() {
			file.WriteString(line.Time.UTC().Format(fleet.LogTimeLayout) + " ")
		}
		fmt.Fprintln(&file, strings.TrimSpace(text.Line(line.Source())+" "+line.Printable(false)))
	}
	return w.write(file.Bytes())
}

func (w *logWriter) end(err error) {
	switch {
	case err != nil && !w.started:
		writeProblem(w, problemOf(err))
	case err != nil && w.asText:
		panic(http.ErrAbortHandler) // a download that looks whole must be whole
	case err != nil:
		_ = w.send("failure", problemOf(err))
	case w.asText:
		_ = w.keepAlive()
	default:
		_ = w.send("end", none{})
	}
}
