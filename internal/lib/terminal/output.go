// Package terminal holds what a shell through Argo CD and one straight to a cluster have in common.
package terminal

import (
	"context"
	"io"
	"strings"
	"time"
)

// NotFound is how a container's runtime says that there is no such shell.
const NotFound = "executable file not found"

// Output is what a shell prints.
type Output struct {
	pieces  chan string
	pending string
}

// Receive calls next for each piece of output, until that fails or ctx ends.
func Receive(ctx context.Context, next func(context.Context) (string, error)) *Output {
	o := &Output{pieces: make(chan string)}
	go func() {
		defer close(o.pieces)
		for piece, err := next(ctx); err == nil; piece, err = next(ctx) {
			if piece == "" {
				continue
			}
			select {
			case o.pieces <- piece:
			case <-ctx.Done():
				return
			}
		}
	}()
	return o
}

// Started waits for a first word. A shell that does not exist closes with none, or with the
// runtime's, which makes it missing. One that stays silent is taken to be running.
func (o *Output) Started(timeout time.Duration) (started, missing bool) {
	select {
	case first, open := <-o.pieces:
		o.pending, missing = first, strings.Contains(first, NotFound)
		return open && !missing, missing
	case <-time.After(timeout):
		return true, false
	}
}

// Read gives the shell's next output, and io.EOF at its end.
func (o *Output) Read() (string, error) {
	if first := o.pending; first != "" {
		o.pending = ""
		return first, nil
	}
	if piece, open := <-o.pieces; open {
		return piece, nil
	}
	return "", io.EOF
}
