package fleet

import "time"

// ClockWentBack reports whether a stored time lies further ahead than replicas' clocks differ. Work
// that waits for time to pass since then must not wait for the wall clock to catch up.
func ClockWentBack(stored, now time.Time) bool { return stored.Sub(now) > time.Minute }
