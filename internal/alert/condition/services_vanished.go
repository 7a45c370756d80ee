package condition

import (
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
)

var servicesVanished = &Condition{
	Name:        "services-vanished",
	Description: "Within an hour, an instance lost a fifth of its services and at least five, or all of them.",
	Recommended: true,
	Reads:       Vanished,
	OfInstance: func(i *fleet.Instance, in Inputs) (State, string) {
		lost := in.Vanished(i.Name)
		many := i.Services == 0 || (lost >= 5 && 4*lost >= i.Services)
		return unlessStale(i, lost > 0 && many), text.Count(lost, "service") + " vanished within an hour."
	},
}
