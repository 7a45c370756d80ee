// Package event carries the reconciler's progress, already masked, to whoever shows or reports it.
package event

import (
	"fmt"
	"sync"
	"time"

	"argosy.example/argosy/internal/infra/secret"
)

// Kind says what happened. A Started and its Finished concern the narrowest part that Scope names.
type Kind string

// The kinds.
const (
	Started   Kind = "started"
	Finished  Kind = "finished" // has Duration, and Error if it failed
	Skipped   Kind = "skipped"  // Message says why
	Output    Kind = "output"   // Message is one line that a command printed
	Note      Kind = "note"
	Warning   Kind = "warning"
	Committed Kind = "committed" // Commit was pushed to the tracked branch
)

// Scope places an event. With no Cluster it concerns the whole run.
type Scope struct {
	Cluster    string `json:"cluster,omitempty"`
	Production bool   `json:"production,omitempty"`
	// Stage is a hook's name, or create, update, register, deregister or delete.
	Stage    string `json:"stage,omitempty"`
	Workflow string `json:"workflow,omitempty"`
	Job      string `json:"job,omitempty"`
	Step     string `json:"step,omitempty"`
	// Commit is the one being reconciled, or for Committed the new one.
	Commit string `json:"commit,omitempty"`
}

// Event is one piece of progress.
type Event struct {
	Scope
	Kind     Kind          `json:"kind"`
	Time     time.Time     `json:"time"`
	Message  string        `json:"message,omitempty"`
	Stderr   bool          `json:"stderr,omitempty"`
	Duration time.Duration `json:"duration,omitempty"`
	Error    string        `json:"error,omitempty"`
}

// Observer receives events one at a time. It must not block for long: commands wait for it.
type Observer interface{ Observe(Event) }

// ObserverFunc makes a function an Observer.
type ObserverFunc func(Event)

// Observe calls f.
func (f ObserverFunc) Observe(e Event) { f(e) }

// Reporter emits events in its Scope. Narrow a copy to report on a part.
type Reporter struct {
	Scope
	Secrets *secret.Masker

	observer Observer
	mu       *sync.Mutex
}

// NewReporter makes the reporter of a whole run.
func NewReporter(observer Observer) Reporter {
	return Reporter{Secrets: &secret.Masker{}, observer: observer, mu: &sync.Mutex{}}
}

// Emit masks e and delivers it.
func (r Reporter) Emit(e Event) {
	e.Scope, e.Time = r.Scope, time.Now()
	e.Message, e.Error = r.Secrets.Mask(e.Message), r.Secrets.Mask(e.Error)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.observer.Observe(e)
}

// Notef reports progress.
func (r Reporter) Notef(format string, args ...any) {
	r.Emit(Event{Kind: Note, Message: fmt.Sprintf(format, args...)})
}

// Warnf reports something that a person should look at.
func (r Reporter) Warnf(format string, args ...any) {
	r.Emit(Event{Kind: Warning, Message: fmt.Sprintf(format, args...)})
}

// Skip reports that the scope does not run.
func (r Reporter) Skip(reason string) { r.Emit(Event{Kind: Skipped, Message: reason}) }

// Track runs work between a Started and a Finished.
func (r Reporter) Track(work func() error) error {
	start := time.Now()
	r.Emit(Event{Kind: Started})
	err := work()
	finished := Event{Kind: Finished, Duration: time.Since(start)}
	if err != nil {
		finished.Error = err.Error()
	}
	r.Emit(finished)
	return err
}
