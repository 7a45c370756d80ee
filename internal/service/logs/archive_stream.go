package logs

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/loop"
)

const (
	// resumeMargin allows for a node whose clock differs from Argosy's.
	resumeMargin = time.Minute
	// A followed log that ends sooner than this has no running container behind it.
	promptEnd = 10 * time.Second

	markGap  = "Lines may be missing here: Kubernetes no longer held them when Argosy came to read them."
	markGone = "This pod's last lines may be missing: it went away while Argosy was not reading it."
)

// errBreak stops a read whose log does not reach back to the cursor.
var errBreak = errors.New("the log starts after the cursor")

type logReader func(context.Context, fleet.LogRequest, func(fleet.LogLine) error) error

// A containerStream copies one container's log to its writer.
type containerStream struct {
	*chunkWriter
	source logReader
	init   bool
	// pod is kept current by the collector, and is nil once the pod is gone.
	pod     atomic.Pointer[fleet.Pod]
	problem atomic.Pointer[string]
	done    atomic.Bool
	stop    context.CancelFunc
}

// stateOf changes whenever a container that had ended may have more to say.
func stateOf(pod *fleet.Pod) string {
	return fmt.Sprintf("%s %s %d", pod.Status, pod.Ready, pod.Restarts)
}

// run reads until the container has ended or its pod is gone, or ctx ends.
func (s *containerStream) run(ctx context.Context) {
	flushing, stop := context.WithCancel(ctx)
	flushed := make(chan struct{})
	go func() {
		defer close(flushed)
		// A write that has begun is not cut short when the log ends.
		loop.Every(flushing, "store retained logs", s.archiver.interval(2), func(context.Context) error { return s.flush(ctx) })
	}()
	ended := s.follow(ctx)
	stop()
	<-flushed
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	logError(ctx, s.finish(last, ended))
}

// follow gives the state of the pod in which the log was read to its end, or nothing if it was not.
func (s *containerStream) follow(ctx context.Context) (ended string) {
	whole := false
	backoff := loop.NewBackoff(s.archiver.interval(1), s.archiver.interval(16))
	for {
		pod := s.pod.Load()
		if pod == nil && whole {
			return podGone
		} else if pod == nil {
			return ""
		}
		before, began := s.position(), time.Now()
		gotLines, err := s.attempt(ctx, pod)
		switch problem := ""; {
		case ctx.Err() != nil:
			return ""
		case err == nil || fleet.CodeOf(err) == fleet.NotFound:
			whole = whole || gotLines || s.position().Seen == 0
			s.problem.Store(nil)
		default:
			whole, problem = false, explain(err)
			s.problem.Store(&problem)
		}
		if s.position() != before || time.Since(began) > promptEnd {
			backoff.Reset()
		} else if err == nil && whole && (s.init || pod.Status != "Running") {
			return stateOf(pod)
		}
		if !backoff.Wait(ctx) {
			return ""
		}
	}
}

// attempt follows the log from the cursor, and reports whether any line came. A log that starts
// after the cursor was rotated or is a new container's, so the previous container's is read first.
func (s *containerStream) attempt(ctx context.Context, pod *fleet.Pod) (gotLines bool, err error) {
	request := fleet.LogRequest{Pod: pod.Ref(), Container: s.position().Container, Follow: true}
	if s.position().Seen > 0 || pod.Restarts == 0 {
		if r, err := s.read(ctx, request, breakOff); !errors.Is(err, errBreak) {
			return r.gotLines, err
		}
	}
	previous := request
	previous.Follow, previous.Previous = false, true
	r, err := s.read(ctx, previous, markBreak)
	// Kubernetes' refusal means that there is no previous container. An outage means nothing.
	if code := fleet.CodeOf(err); err != nil && (code == fleet.Unavailable || code == fleet.Internal) {
		return false, err
	}
	onBreak := markBreak
	if r.joined {
		onBreak = acceptBreak
	}
	r, err = s.read(ctx, request, onBreak)
	return r.gotLines, err
}

// What a read does when its log starts after the cursor.
const (
	breakOff = iota
	markBreak
	acceptBreak
)

// readResult is how one read of a log went.
type readResult struct {
	gotLines bool
	// joined says that the cursor's own line came again, or that a newer one was stored.
	joined bool
}

func (s *containerStream) read(ctx context.Context, request fleet.LogRequest, onBreak int) (r readResult, err error) {
	position := positionOf(s.position())
	position.Resume()
	resumed, horizon := position.Started(), s.archiver.horizon()
	request.Since = horizon
	if resumed {
		request.Since = position.Time.Add(-resumeMargin)
	}
	brokeOff := false
	err = s.source(ctx, request, func(line fleet.LogLine) error {
		// The kubelet's own complaints come without a time.
		if line.Notice || line.Time.IsZero() {
			return nil
		}
		r.gotLines = true
		s.problem.Store(nil)
		isNew := position.Advance(line.Time)
		r.joined = r.joined || position.Rejoined()
		if !isNew || line.Time.Before(horizon) {
			return nil
		}
		if broken := resumed && !r.joined; broken && onBreak == breakOff {
			brokeOff = true
			return errBreak
		} else if broken && onBreak == markBreak {
			if err := s.mark(ctx, line.Time, markGap); err != nil {
				return err
			}
		}
		r.joined = true
		return s.add(ctx, line)
	})
	if brokeOff {
		err = errBreak // the source may have reworded it
	}
	return r, err
}

func explain(err error) string {
	if fleet.CodeOf(err) == fleet.Internal {
		return "The log could not be read or stored. Argosy keeps trying."
	}
	return err.Error()
}
