package client

import (
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
)

// logOverlap is how far back a reconnect starts, for pods whose clocks or lines lag behind the newest.
const logOverlap = 30 * time.Second

var errLogEnded = errors.New("the log has ended")

// Logs hands each batch of a service's log to emit. When following, it outlasts a lost connection or
// a restart of the server, and neither loses nor repeats a line.
func (c *Client) Logs(ctx context.Context, key fleet.ServiceKey, query api.LogQuery, emit func([]fleet.LogLine) error) error {
	r := &logReader{url: c.URL, query: Query(query), follow: query.Follow, emit: emit, positions: map[string]*fleet.LogPosition{}}
	err := c.follow(ctx, stream{path: ServicePath(key) + "/logs", query: r.query, handle: r.handle, lost: r.resume})
	if errors.Is(err, errLogEnded) {
		return nil
	}
	return err
}

// logReader keeps a log's place across connections.
type logReader struct {
	url       string
	query     url.Values
	follow    bool
	emit      func([]fleet.LogLine) error
	positions map[string]*fleet.LogPosition
	newest    time.Time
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
		if fresh := r.unseen(lines); len(fresh) > 0 {
			return r.emit(fresh)
		}
	}
	return nil
}

func (r *logReader) unseen(lines []fleet.LogLine) (fresh []fleet.LogLine) {
	for _, line := range lines {
		if r.positions[line.Source()] == nil {
			r.positions[line.Source()] = new(fleet.LogPosition)
		}
		if line.Notice || r.positions[line.Source()].Advance(line.Time) {
			fresh = append(fresh, line)
			r.progressed = r.progressed || !line.Notice
		}
		if line.Time.After(r.newest) {
			r.newest = line.Time
		}
	}
	return fresh
}

func (r *logReader) resume() error {
	// The server cuts off a reader that stalls, as one behind a pager does. That is worth resuming.
	if !r.follow && !r.progressed {
		return &UnreachableError{URL: r.url, Cause: errors.New("the connection broke before the log's end")}
	}
	for _, position := range r.positions {
		position.Resume()
	}
	if !r.newest.IsZero() {
		r.query.Set("since", r.newest.Add(-logOverlap).Format(time.RFC3339Nano))
		r.query.Del("tail")
	}
	wasAway := r.away
	r.progressed, r.away = false, true
	if wasAway {
		return nil
	}
	return r.emit([]fleet.LogLine{{Notice: true, Text: "Lost Argosy; reconnecting."}})
}
