package argocd

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"argosy.example/argosy/internal/fleet"
)

// replayIdle is the silence after which the stream is taken to have sent all that it has.
const replayIdle = 2 * time.Second

var errReplayed = errors.New("replayed")

// Replay hands over the applications with which a new watch begins, up to the given number. They come
// one by one, where a list brings nothing until Argo CD has built all of it. Nothing marks their
// end, so only Names can tell whether they were all.
func (c *Client) Replay(ctx context.Context, most int, each func(*fleet.Application) error) {
	// Argo CD compresses a stream unless it is asked for as server-sent events.
	r := request{method: http.MethodGet, path: watchPath, header: http.Header{"Accept-Encoding": {"gzip"}}}
	_ = c.stream(ctx, r, replayIdle, func(ctx context.Context, reply *http.Response, body io.Reader) error {
		body, err := unzipped(reply, body)
		if err != nil {
			return err
		}
		return readFrames(ctx, c, reply, body, func() {}, func(event watchEvent) error {
			if event.Type != "ADDED" || event.Application.Metadata.Name == "" {
				return errReplayed
			}
			err := each(c.translate(&event.Application))
			most--
			if most == 0 {
				return errReplayed
			}
			return err
		})
	})
}

// Names is a list in which each application has only its key, which Argo CD builds much sooner.
func (c *Client) Names(ctx context.Context, each func(fleet.ServiceKey) error) (Listed, error) {
	fields := url.Values{"fields": {"items.metadata.name,items.metadata.namespace"}}
	return c.list(ctx, fields, func(app *fleet.Application) error { return each(app.Key) })
}
