package client

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/coder/websocket"
	"github.com/go-json-experiment/json"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
)

// logOverlap is how far back a reconnect starts, for pods whose clocks or lines lag behind the newest.
const logOverlap = 30 * time.Second

var errLogEnded = errors.New("the log has ended")

// Logs hands each batch of a service's log to emit. When following, it outlasts a lost connection or
// a restart of the server, and neither loses nor repeats a line.
func (c *Client) Logs(ctx context.Context, key fleet.ServiceKey, query url.Values, emit func([]fleet.LogLine) error) error {
	query = maps.Clone(query)
	positions := map[string]*fleet.LogPosition{}
	var newest time.Time
	for answered, away := false, false; ; {
		var stop error
		progressed := false
		err := c.Events(ctx, ServicePath(key)+"/logs", query, func(event string, data []byte) error {
			answered, away = true, false
			lines, err := readLogEvent(event, data)
			fresh := lines[:0]
			for _, line := range lines {
				if positions[line.Source()] == nil {
					positions[line.Source()] = new(fleet.LogPosition)
				}
				if line.Notice || positions[line.Source()].Advance(line.Time) {
					fresh = append(fresh, line)
				}
				if line.Time.After(newest) {
					newest = line.Time
				}
			}
			if stop = err; len(fresh) > 0 {
				stop, progressed = emit(fresh), progressed || slices.ContainsFunc(fresh, func(l fleet.LogLine) bool { return !l.Notice })
			}
			return stop
		})
		_, unreachable := errors.AsType[*UnreachableError](err)
		passing := err == nil || unreachable || (answered && fleet.CodeOf(err) == fleet.Unavailable)
		switch {
		case errors.Is(stop, errLogEnded):
			return nil
		case stop != nil || ctx.Err() != nil || !passing:
			return err
		// The server cuts off a reader that stalls, as one behind a pager does.
		case query.Get("follow") != "true" && !progressed:
			return &UnreachableError{URL: c.URL, Cause: errors.New("the connection broke before the log's end")}
		case !away:
			away, answered = true, true
			_ = emit([]fleet.LogLine{{Notice: true, Text: "Lost Argosy; reconnecting."}})
		}
		for _, position := range positions {
			position.Resume()
		}
		if !newest.IsZero() {
			query.Set("since", newest.Add(-logOverlap).Format(time.RFC3339Nano))
			query.Del("tail")
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second):
		}
	}
}

func readLogEvent(event string, data []byte) (lines []fleet.LogLine, err error) {
	switch event {
	case "lines":
		// Half an event is what a broken connection leaves; its lines come again after the reconnect.
		if json.Unmarshal(data, &lines) != nil {
			return nil, nil //nolint:nilerr // as above
		}
	case "end":
		err = errLogEnded
	case "failure":
		var problem api.ErrorReply
		if err = json.Unmarshal(data, &problem); err == nil {
			err = &fleet.Error{Code: problem.Code, Message: problem.Detail}
		}
	}
	return lines, err
}

// Shell is an open shell. Writing to it types.
type Shell struct {
	Pod, Container string

	ctx  context.Context
	conn *websocket.Conn
	url  string
}

// Shell opens a shell, which lasts until ctx ends or it is closed.
func (c *Client) Shell(ctx context.Context, key fleet.ServiceKey, query url.Values) (*Shell, error) {
	conn, reply, err := websocket.Dial(ctx, c.URL+api.Prefix+ServicePath(key)+"/shell?"+query.Encode(), //nolint:bodyclose // Dial closes it
		&websocket.DialOptions{HTTPClient: c.HTTP, HTTPHeader: http.Header{"Authorization": {"Bearer " + c.Token}}})
	if err != nil && reply != nil && reply.Body != nil {
		return nil, c.Refusal(reply)
	} else if err != nil {
		return nil, &UnreachableError{URL: c.URL, Cause: err}
	}
	conn.SetReadLimit(4 << 20)
	shell := &Shell{ctx: ctx, conn: conn, url: c.URL}
	opened, err := shell.next(io.Discard)
	if err != nil {
		shell.Close()
		return nil, err
	}
	shell.Pod, shell.Container = opened.Pod, opened.Container
	return shell, nil
}

// next copies output up to the next text message.
func (s *Shell) next(output io.Writer) (message api.ShellMessage, err error) {
	for {
		kind, data, err := s.conn.Read(s.ctx)
		if err != nil {
			return message, &UnreachableError{URL: s.url, Cause: errors.New("the shell's connection broke")}
		}
		if kind == websocket.MessageText {
			if err = json.Unmarshal(data, &message); message.Code != "" {
				err = &fleet.Error{Code: message.Code, Message: message.Message}
			}
			return message, err
		}
		if _, err := output.Write(data); err != nil {
			return message, err
		}
	}
}

// CopyTo writes the shell's output until it ends. An ordinary exit is no error.
func (s *Shell) CopyTo(output io.Writer) error {
	for {
		if message, err := s.next(output); err != nil || message.Type == "end" {
			return err
		}
	}
}

func (s *Shell) Write(keys []byte) (int, error) {
	return len(keys), s.conn.Write(s.ctx, websocket.MessageBinary, keys)
}

// Resize tells the shell its window's size.
func (s *Shell) Resize(rows, cols int) error {
	data, _ := json.Marshal(api.ShellMessage{Type: "resize", Rows: rows, Cols: cols})
	return s.conn.Write(s.ctx, websocket.MessageText, data)
}

// Close ends the shell.
func (s *Shell) Close() { _ = s.conn.CloseNow() }
