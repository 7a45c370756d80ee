package condition

import (
	"argosy.example/argosy/internal/fleet"
)

var restarting = &Condition{
	Name:        "restarting",
	Description: "A container restarted within the last 10 to 15 minutes.",
	Diagnose:    true,
	Reads:       Restarted,
	Preview:     Preview{Restarts: true},
	OfService: func(s *fleet.Service, in Inputs) (State, string) {
		return holdsIf(in.Restarted(s.ID)), "Its containers are restarting."
	},
}
