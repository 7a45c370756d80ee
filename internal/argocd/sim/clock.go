package sim

import "time"

// A replay runs the controller's steps at once on a clock of its own, and shows only their outcome.
// It makes settled applications and their past by the same code that runs live.
type replay struct {
	now     time.Time
	steps   []func()
	changed []*entry
}

const replayStep = 2 * time.Second

// now has whole seconds, as every time in a Kubernetes object does.
func (s *Server) now() time.Time {
	if s.replay != nil {
		return s.replay.now
	}
	return time.Now().Add(s.options.ClockSkew).UTC().Truncate(time.Second)
}

// after runs step under the lock, some paces from now, unless the application is gone by then.
func (s *Server) after(e *entry, paces int, step func()) {
	guarded := func() {
		if s.entries[e.key()] == e && s.ctx.Err() == nil {
			step()
		}
	}
	if s.replay != nil {
		s.replay.steps = append(s.replay.steps, guarded)
		return
	}
	s.later(time.Duration(paces)*s.options.Pace, guarded)
}

// later runs step under the lock after a real wait, even in a replay.
func (s *Server) later(wait time.Duration, step func()) {
	time.AfterFunc(wait, func() {
		defer s.lock()()
		if s.held {
			s.waiting = append(s.waiting, step)
			return
		}
		step()
	})
}

// settle runs start and all that follows from it, as if it had begun at the given time.
func (s *Server) settle(at time.Time, start func()) {
	r := &replay{now: at.Add(s.options.ClockSkew).UTC().Truncate(time.Second)}
	s.replay = r
	defer func() {
		s.replay = nil
		for _, e := range r.changed {
			s.publish(e)
		}
	}()
	start()
	for present := time.Now().Add(s.options.ClockSkew); len(r.steps) > 0; {
		step := r.steps[0]
		r.steps = r.steps[1:]
		if next := r.now.Add(replayStep); next.Before(present) {
			r.now = next
		}
		step()
	}
}

// Hold stops the controller until resume is called. The API goes on answering.
func (s *Server) Hold() (resume func()) {
	defer s.lock()()
	s.held = true
	return func() {
		defer s.lock()()
		steps := s.waiting
		s.held, s.waiting = false, nil
		for _, step := range steps {
			step()
		}
	}
}
