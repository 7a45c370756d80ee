package alert

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"argosy.example/argosy/internal/alert/condition"
	"argosy.example/argosy/internal/fleet"
)

// Each letter is a second: X holds, ? is undecided, and a dot is absent.
func TestWhenNoticesAreSent(t *testing.T) {
	start := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	for states, want := range map[string]string{
		".XXXXXXXXX.....":       "firing@6 resolved@12",
		".XXX.XXX.XXX.....":     "",
		".XXX????????...":       "",
		".XXXXXX?????XXX.....":  "firing@6 resolved@17",
		".XX?XX?XX?XX?.....":    "firing@6 resolved@15",
		".XXXXXXXX.XXXXXX.....": "firing@6 resolved@18", // a flicker makes no second pair
	} {
		tracker := newTracker(fleet.Rule{ForSeconds: 3})
		var sent []string
		var steps []step
		stateOf := func(letter string) condition.State {
			return map[string]condition.State{"X": condition.Holds, "?": condition.Undecided}[letter]
		}
		for second, letter := range strings.Split(states, "") {
			now := start.Add(time.Duration(second) * time.Second)
			steps = append(steps, step{now, stateOf(letter)})
			tracker.observe(map[string]finding{"web": {state: stateOf(letter), labels: func() map[string]string { return nil }}}, now)
			n := tracker.due(func(*tracked) hold { return hold{} }, now)
			for status, subjects := range map[string][]*tracked{"firing": n.started, "resolved": n.ended} {
				if len(subjects) > 0 {
					sent = append(sent, fmt.Sprint(status, "@", second))
					tracker.markNotified(n, now)
				}
			}
		}
		if got := strings.Join(sent, " "); got != want {
			t.Errorf("%s: got %q, want %q", states, got, want)
		}
		if replayed := countFirings(steps, 4*time.Second, start.Add(time.Hour)); (replayed > 0) != (want != "") {
			t.Errorf("%s: the preview counts %d", states, replayed)
		}
	}
}

func TestAnAlertIsNeverOlderThanItsRule(t *testing.T) {
	created := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	tracker := newTracker(fleet.Rule{CreatedAt: created})
	tracker.observe(map[string]finding{"web": {
		state: condition.Holds, labels: func() map[string]string { return nil },
	}}, created.Add(-time.Millisecond))
	if since := tracker.subjects["web"].Since; !since.Equal(created) {
		t.Errorf("got %s", since)
	}
}
