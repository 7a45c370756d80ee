package handler

import (
	"context"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"
)

// Over HTTP/2 a write after the handler has ended panics, and off the handler's goroutine that ends the server.
func TestAStreamThatPanicsIsPingedNoMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		response := httptest.NewRecorder()
		func() {
			defer func() { _ = recover() }()
			new(Server).serveStream(t.Context(), &call{Writer: response}, stream{write: func(context.Context, *streamWriter) error {
				panic("a fault in a feature")
			}})
		}()
		time.Sleep(2 * keepalive)
		synctest.Wait()
		if response.Body.Len() > 0 {
			t.Errorf("%q was written after the handler had ended", response.Body)
		}
	})
}
