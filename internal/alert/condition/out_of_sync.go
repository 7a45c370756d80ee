package condition

import (
	"argosy.example/argosy/internal/fleet"
)

var outOfSync = &Condition{
	Name:        "out-of-sync",
	Description: "A service differs from Git.",
	ForSeconds:  3600,
	OfService: func(s *fleet.Service, _ Inputs) (State, string) {
		if s.Sync == fleet.Unknown {
			return Undecided, ""
		}
		return holdsIf(s.Sync == fleet.OutOfSync), "It differs from Git."
	},
	Preview: byTo(fleet.EventSync, func(to string) State { return holdsIf(to == fleet.OutOfSync) }),
}
