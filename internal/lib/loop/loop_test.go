package loop

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestBackoffDoublesWithJitterAndStaysWithinItsLimit(t *testing.T) {
	firsts := map[time.Duration]bool{}
	for range 100 {
		b := NewBackoff(time.Second, 5*time.Second)
		for _, seconds := range []int{1, 2, 4, 5, 5} {
			most := time.Duration(seconds) * time.Second
			if d := b.Next(); d < most/2-time.Microsecond || d > most+time.Microsecond {
				t.Fatalf("a delay of %s where half to all of %s was due", d, most)
			}
		}
		b.Reset()
		firsts[b.Next()] = true
	}
	for d := range firsts {
		if d > time.Second+time.Microsecond {
			t.Errorf("%s after a reset", d)
		}
	}
	if len(firsts) < 50 {
		t.Errorf("100 clients chose only %d delays", len(firsts))
	}
	if d := Delay(time.Second, time.Hour, 1_000_000); d < 29*time.Minute || d > time.Hour+time.Microsecond {
		t.Errorf("after a million failures: %s", d)
	}
}

func TestPeriodicRunsOnTimeWakesEarlyAndLogsAFailureOnceAMinute(t *testing.T) {
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 130*time.Second)
		defer cancel()
		start, wake := time.Now(), make(chan struct{})
		time.AfterFunc(5*time.Second, func() { wake <- struct{}{} })
		var rounds []int
		Periodic{Task: "read the queue", Interval: 30 * time.Second, Wake: wake}.Run(ctx, func(context.Context) error {
			at := int(time.Since(start).Seconds())
			rounds = append(rounds, at)
			if at < 100 {
				return errors.New("it is locked")
			}
			return nil
		})
		if want := []int{0, 5, 30, 60, 90, 120}; !slices.Equal(rounds, want) {
			t.Errorf("rounds at %v, want %v", rounds, want)
		}
	})
	if got := log.String(); strings.Count(got, `"Could not read the queue" error="it is locked"`) != 2 || strings.Count(got, "Can read the queue again") != 1 {
		t.Errorf("the log:\n%s", got)
	}
}
