package loop

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// jitter keeps clients that failed together from trying again together.
const jitter = 0.5

// Backoff gives the delays between tries of something that keeps failing. It is not safe for concurrent use.
type Backoff struct{ curve backoff.ExponentialBackOff }

// NewBackoff makes one whose delay doubles from first up to limit. Each delay is cut by up to half
// at random, so none is longer than limit.
func NewBackoff(first, limit time.Duration) *Backoff {
	// The library spreads its delays on both sides of the interval.
	centre := func(d time.Duration) time.Duration { return time.Duration(float64(d) * (1 - jitter/2)) }
	return &Backoff{backoff.ExponentialBackOff{
		InitialInterval:     centre(min(first, limit)),
		MaxInterval:         centre(limit),
		Multiplier:          2,
		RandomizationFactor: jitter / (2 - jitter),
	}}
}

// Next counts a failure, and gives the delay before the next try.
func (b *Backoff) Next() time.Duration { return b.curve.NextBackOff() }

// Wait sleeps for Next. It reports false if ctx ended first.
func (b *Backoff) Wait(ctx context.Context) bool { return Sleep(ctx, b.Next()) }

// Reset starts again from the first delay.
func (b *Backoff) Reset() { b.curve.Reset() }

// Delay is the delay after so many failures in a row, for callers that store the count.
func Delay(first, limit time.Duration, failures int) time.Duration {
	const enoughDoublings = 64
	b := NewBackoff(first, limit)
	for range min(failures-1, enoughDoublings) {
		b.Next()
	}
	return b.Next()
}

// Sleep waits for d. It reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
