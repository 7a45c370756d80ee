package servicetest

import (
	"go.uber.org/goleak"
)

// ExpectNoLeaks notes the goroutines of a rig at rest. The function that it gives waits until the
// streams opened since have left none behind. The test must use StartAlone.
func (r *Rig) ExpectNoLeaks() func() {
	atRest := goleak.IgnoreCurrent()
	return func() {
		r.Helper()
		goleak.VerifyNone(r.T, atRest,
			// Connections that are kept for the next request.
			goleak.IgnoreAnyFunction("net/http.(*persistConn).readLoop"),
			goleak.IgnoreAnyFunction("net/http.(*persistConn).writeLoop"),
			goleak.IgnoreAnyFunction("net/http.(*conn).readRequest"),
			goleak.IgnoreAnyFunction("bufio.(*Reader).Peek"),
		)
	}
}
