package condition

import (
	"strings"

	"argosy.example/argosy/internal/fleet"
)

var autoSyncPaused = &Condition{
	Name:           "auto-sync-paused",
	Description:    "Someone has paused auto-sync through Argosy.",
	ForSeconds:     4 * 3600,
	Recommended:    true,
	WhileSuspended: true,
	OfService: func(s *fleet.Service, _ Inputs) (State, string) {
		if s.Pause == nil {
			return Absent, ""
		}
		return Holds, strings.TrimSpace("Auto-sync was paused by " + s.Pause.Actor + ". " + s.Pause.Reason)
	},
}
