package handler

import (
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
)

const keepalive = 15 * time.Second

// eventWriter writes server-sent events.
type eventWriter struct{ http.ResponseWriter }

func (w eventWriter) send(event string, data any) error {
	encoded, err := json.Marshal(data, wireFormat)
	if err != nil {
		return err
	}
	return w.write(fmt.Appendf(nil, "event: %s\ndata: %s\n\n", event, encoded))
}

func (w eventWriter) keepAlive() error { return w.write([]byte(":\n\n")) }

func (w eventWriter) write(text []byte) error {
	if _, err := w.Write(text); err != nil {
		return err
	}
	return http.NewResponseController(w.ResponseWriter).Flush()
}
