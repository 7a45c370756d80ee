package client

import (
	"context"
	"errors"
	"net/url"
	"slices"

	"github.com/go-json-experiment/json"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
)

var errLogEnded = errors.New("the log has ended")

// Logs hands each batch of a service's log to emit. When following, it outlasts a lost connection or
// a restart of the server, and neither loses nor repeats a line.
func (c *Client) Logs(ctx context.Context, key fleet.ServiceKey, query api.LogQuery, emit func([]fleet.LogLine) error) error {
	r := &logReader{url: c.URL, query: Query(query), follow: query.Follow, emit: emit}
	err := c.follow(ctx, stream{path: ServicePath(key) + "/logs", query: r.query, handle: r.handle, lost: r.resume})
	if errors.Is(err, errLogEnded) {
		return nil
	}
	return err
}

// logReader decides when a broken log is resumed. The server's cursor says from where.
type logReader struct {
	url    string
	query  url.Values
	follow bool
	emit   func([]fleet.LogLine) error
	// progressed is whether this connection has brought a new line, and away whether it has brought nothing.
	progressed, away bool
}

func (r *logReader) handle(event string, data []byte) error {
	r.away = false
	switch event {
	case "end":
		return errLogEnded
	case "failure":
		var problem api.ErrorReply
		if err := json.Unmarshal(data, &problem); err != nil {
			return err
		}
		return problem.Err()
	case "lines":
		var lines []fleet.LogLine
		if err := json.Unmarshal(data, &lines); err != nil {
			return err
		}
		r.progressed = r.progressed || slices.ContainsFunc(lines, func(line fleet.LogLine) bool { return !line.Notice })
		return r.emit(lines)
	}
	return nil
}

func (r *logReader) resume() error {
	// The server cuts off a reader that stalls, as one behind a pager does. That is worth resuming.
	if !r.follow && !r.progressed {
		return &UnreachableError{URL: r.url, Cause: errors.New("the connection broke before the log's end")}
	}
	if r.progressed && !r.query.Has("after") {
		return &UnreachableError{URL: r.url, Cause: errors.New("the connection broke, and this server is too old to resume a log")}
	}
	wasAway := r.away
	r.progressed, r.away = false, true
	if wasAway {
		return nil
	}
	return r.emit([]fleet.LogLine{{Notice: true, Text: "Lost Argosy; reconnecting."}})
}
