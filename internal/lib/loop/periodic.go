// Package loop repeats work: on a period, or after failures with a back-off.
package loop

import (
	"context"
	"log/slog"
	"time"
)

// repeatLogAfter is how long a loop that keeps failing stays out of the log.
const repeatLogAfter = time.Minute

// Periodic is background work that runs at once, and then at every interval. It goes by the
// monotonic clock, so a step of the wall clock neither stops nor hurries it.
type Periodic struct {
	// Task completes "Could not …" in the log, as in "deliver notices".
	Task     string
	Interval time.Duration
	// Wake, if set, starts a round early.
	Wake <-chan struct{}
}

// Run calls work until ctx ends, and logs its errors.
func (p Periodic) Run(ctx context.Context, work func(context.Context) error) {
	ticker := time.NewTicker(p.Interval)
	defer ticker.Stop()
	var loggedAt time.Time
	for ctx.Err() == nil {
		err := work(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && time.Since(loggedAt) >= repeatLogAfter:
			slog.Error("Could not "+p.Task, "error", err)
			loggedAt = time.Now()
		case err == nil && !loggedAt.IsZero():
			slog.Info("Can " + p.Task + " again")
			loggedAt = time.Time{}
		}
		select {
		case <-ctx.Done():
		case <-ticker.C:
		case <-p.Wake:
		}
	}
}

// Every runs a Periodic that nothing wakes early.
func Every(ctx context.Context, task string, interval time.Duration, work func(context.Context) error) {
	Periodic{Task: task, Interval: interval}.Run(ctx, work)
}
