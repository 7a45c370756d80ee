package condition

import (
	"slices"

	"argosy.example/argosy/internal/fleet"
)

var errorCondition = &Condition{
	Name:        "error-condition",
	Description: "Argo CD reports an error, such as a dead repository or destination.",
	ForSeconds:  300,
	Recommended: true,
	Diagnose:    true,
	Outage:      fleet.ProblemStuck,
	OfService: func(s *fleet.Service, _ Inputs) (State, string) {
		if i := slices.IndexFunc(s.Conditions, fleet.Condition.IsError); i >= 0 {
			return Holds, s.Conditions[i].Message
		}
		return Absent, ""
	},
	Preview: byTo(fleet.EventCondition, func(to string) State { return holdsIf(to != "") }),
}
