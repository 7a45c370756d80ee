package client

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/loop"
)

const (
	firstRetry   = 500 * time.Millisecond
	longestRetry = 5 * time.Second
	maxEventSize = 64 << 20
)

// Transient reports whether asking again may go better: the server, its database or what lies
// behind it is away.
func Transient(err error) bool {
	if _, unreachable := errors.AsType[*UnreachableError](err); unreachable {
		return true
	}
	refusal, fromServer := errors.AsType[*fleet.Error](err)
	return fromServer && (refusal.Code == fleet.Unavailable || refusal.Code == fleet.Internal)
}

// Events hands each server-sent event's name and data to each, until the stream or each ends it.
func (c *Client) Events(ctx context.Context, path string, query url.Values, each func(event string, data []byte) error) error {
	body, err := c.Open(ctx, http.MethodGet, path, query, nil)
	if err != nil {
		return err
	}
	defer body.Close()
	return c.readEvents(body, func(event, _ string, data []byte) error { return each(event, data) })
}

// readEvents hands on an event only at the empty line that ends it, so never one that was cut in half.
func (c *Client) readEvents(body io.Reader, each func(event, id string, data []byte) error) error {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxEventSize)
	var event, id string
	var data []byte
	for lines.Scan() {
		field, value, _ := bytes.Cut(lines.Bytes(), []byte(": "))
		switch {
		case string(field) == "event":
			event = string(value)
		case string(field) == "id":
			id = string(value)
		case string(field) == "data":
			data = append(data[:0], value...)
		case len(lines.Bytes()) == 0 && event != "":
			if err := each(event, id, data); err != nil {
				return err
			}
			event = ""
		}
	}
	if err := lines.Err(); err != nil {
		return &UnreachableError{URL: c.URL, Cause: err}
	}
	return nil
}

// A stream is a route of server-sent events that outlasts its connections.
type stream struct {
	path string
	// query is sent with each connection, with the id of the last event as "after".
	query  url.Values
	handle func(event string, data []byte) error
	// lost, if set, is called before each new connection. Its error ends the stream.
	lost func() error
}

// follow reads a stream until ctx ends or one of its functions fails. Once the server has accepted
// it, it connects again after any transient failure.
func (c *Client) follow(ctx context.Context, s stream) error {
	backoff := loop.NewBackoff(firstRetry, longestRetry)
	for accepted := false; ; {
		var handleErr error
		body, err := c.Open(ctx, http.MethodGet, s.path, s.query, nil)
		if err == nil {
			accepted = true
			_ = c.readEvents(body, func(event, id string, data []byte) error { // a broken connection is made again
				backoff.Reset()
				if id != "" {
					s.query.Set("after", id)
				}
				handleErr = s.handle(event, data)
				return handleErr
			})
			_ = body.Close()
		}
		switch {
		case handleErr != nil:
			return handleErr
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil && (!accepted || !Transient(err)):
			return err
		}
		if s.lost != nil {
			if err := s.lost(); err != nil {
				return err
			}
		}
		if !backoff.Wait(ctx) {
			return ctx.Err()
		}
	}
}

const (
	// watchPause keeps a busy fleet from being asked about faster than anyone can read.
	watchPause = 150 * time.Millisecond
	// watchPoll serves where a proxy holds the stream of changes back, and for what time alone changes.
	watchPoll = 2 * time.Second
)

// Watch calls check now and after each change in the fleet, until it reports that it is done, fails,
// or ctx ends. Once check has had an answer, a transient failure is waited out, and told to lost once.
func (c *Client) Watch(ctx context.Context, check func() (done bool, err error), lost func(error)) error {
	return c.watch(ctx, false, check, lost)
}

// Await is Watch for something that the server has just accepted, so that even a first failure is waited out.
func (c *Client) Await(ctx context.Context, check func() (done bool, err error), lost func(error)) error {
	return c.watch(ctx, true, check, lost)
}

func (c *Client) watch(ctx context.Context, answered bool, check func() (done bool, err error), lost func(error)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changed := make(chan struct{}, 1)
	go c.signalChanges(ctx, changed)
	for away := false; ; answered = true {
		done, err := check()
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case answered && Transient(err):
			if !away {
				lost(err)
			}
		case done || err != nil:
			return err
		}
		away = err != nil
		select {
		case <-changed:
		case <-time.After(watchPoll):
		case <-ctx.Done():
		}
		loop.Sleep(ctx, watchPause)
	}
}

// signalChanges signals each change in the fleet, until ctx ends or the server refuses for good.
func (c *Client) signalChanges(ctx context.Context, changed chan<- struct{}) {
	changes := stream{path: "/stream", handle: func(string, []byte) error {
		loop.Signal(changed)
		return nil
	}}
	for {
		err := c.follow(ctx, changes)
		if !Transient(err) || !loop.Sleep(ctx, watchPoll) {
			return
		}
	}
}
