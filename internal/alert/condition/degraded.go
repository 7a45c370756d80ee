package condition

import (
	"argosy.example/argosy/internal/fleet"
)

var degraded = &Condition{
	Name:        "degraded",
	Description: "A service's health is Degraded. It ends when the service is Healthy again.",
	ForSeconds:  120,
	Recommended: true,
	Diagnose:    true,
	Outage:      fleet.ProblemFailing,
	OfService: func(s *fleet.Service, _ Inputs) (State, string) {
		if s.Health == fleet.Healthy && s.Problem.IsFailing() {
			return Undecided, ""
		}
		return degradedState(s.Health), "It is Degraded."
	},
	Preview: byTo(fleet.EventHealth, degradedState),
}

// degradedState gives no all-clear for Progressing, which a crash loop passes through at each restart.
func degradedState(health string) State {
	switch health {
	case fleet.Degraded:
		return Holds
	case fleet.Healthy:
		return Absent
	}
	return Undecided
}
