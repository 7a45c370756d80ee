package argocd

import (
	"strings"
	"testing"
	"time"
)

func TestASyncWindowSaysWhenItEnds(t *testing.T) {
	now := time.Date(2026, 3, 6, 23, 0, 0, 0, time.UTC) // a Friday
	for want, window := range map[string]SyncWindow{
		"until 2026-03-07 06:00 UTC.":                             {Kind: "deny", Schedule: "0 22 * * *", Duration: "8h", TimeZone: new("UTC")},
		"until 2026-03-07 06:00 UTC, if its schedule is in UTC.":  {Kind: "deny", Schedule: "0 22 * * *", Duration: "8h"},
		"until 2026-03-09 00:00 UTC.":                             {Kind: "deny", Schedule: "0 0 * * 5,6,0", Duration: "24h", TimeZone: new("UTC")},
		"opens again before it ends.":                             {Kind: "deny", Schedule: "* * * * *", Duration: "1h"},
		"cannot tell until when, since it cannot read its time z": {Kind: "deny", Schedule: "0 7 * * *", Duration: "2h"},
		"next opens at 2026-03-09 09:00 UTC.":                     {Kind: "allow", Schedule: "0 9 * * 1-5", Duration: "8h", TimeZone: new("UTC")},
	} {
		windows := SyncWindows{Assigned: []SyncWindow{window}}
		if window.Kind == "deny" {
			windows.Active = windows.Assigned
		}
		if got := windows.Explain(now); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
