package condition

import (
	"argosy.example/argosy/internal/fleet"
)

var instanceDown = &Condition{
	Name:        "instance-down",
	Description: "An instance is unreachable, or rejects its token.",
	ForSeconds:  120,
	Recommended: true,
	OfInstance: func(i *fleet.Instance, _ Inputs) (State, string) {
		if i.State == fleet.Unreachable || i.State == fleet.Rejected {
			return Holds, i.Error
		}
		return unlessStale(i, false), ""
	},
	Ended:   "It answers again.",
	Preview: Preview{Outages: true},
}
