package handler

import (
	"net/http"
	"slices"
	"time"
)

// deadlineWriter gives up on a reader that takes nothing for writeTimeout. Otherwise a frozen tab
// would keep its reply, and all that was read for it, in memory for good.
type deadlineWriter struct{ http.ResponseWriter }

// writePiece is how much a reader must take within writeTimeout, so that a slow one is still served.
const writePiece = 64 << 10

const writeTimeout = 30 * time.Second

func (w deadlineWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// withDeadline lifts the deadline afterwards, since on HTTP/2 it would end a stream that is only quiet.
func (w deadlineWriter) withDeadline(write func(*http.ResponseController) error) error {
	controller := http.NewResponseController(w.ResponseWriter)
	_ = controller.SetWriteDeadline(time.Now().Add(writeTimeout))
	defer controller.SetWriteDeadline(time.Time{}) //nolint:errcheck // not every writer has deadlines
	return write(controller)
}

func (w deadlineWriter) Write(data []byte) (written int, err error) {
	for piece := range slices.Chunk(data, writePiece) {
		if err := w.withDeadline(func(*http.ResponseController) error {
			n, err := w.ResponseWriter.Write(piece)
			written += n
			return err
		}); err != nil {
			return written, err
		}
	}
	return written, nil
}

// FlushError is for http.ResponseController.
func (w deadlineWriter) FlushError() error { return w.withDeadline((*http.ResponseController).Flush) }
