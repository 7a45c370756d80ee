package condition

import (
	"strings"

	"argosy.example/argosy/internal/fleet"
)

var runStuck = &Condition{
	Name:        "run-stuck",
	Description: "A run is still running.",
	ForSeconds:  1800,
	Recommended: true,
	Diagnose:    true,
	Outage:      fleet.ProblemStuck,
	OfService: func(s *fleet.Service, _ Inputs) (State, string) {
		if op := s.LastOperation; op != nil && op.Status == fleet.Running {
			return Holds, strings.TrimSpace("A run is still running. " + op.Message)
		}
		return Absent, ""
	},
	Preview: byTo(fleet.EventRun, func(to string) State { return holdsIf(to == string(fleet.Running)) }),
}
