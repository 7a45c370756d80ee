package condition

import (
	"cmp"

	"argosy.example/argosy/internal/fleet"
)

var runFailed = &Condition{
	Name:        "run-failed",
	Description: "A service's last run failed. Cancelled and dry runs do not count.",
	Recommended: true,
	Diagnose:    true,
	Outage:      fleet.ProblemStuck,
	OfService: func(s *fleet.Service, _ Inputs) (State, string) {
		op := s.LastOperation
		switch {
		case op == nil:
			return Absent, ""
		case op.DryRun || op.Cancelled:
			return Undecided, ""
		}
		return runFailedState(string(op.Status)), "Its last run failed: " + cmp.Or(op.Cause, op.Message)
	},
	Preview: byTo(fleet.EventRun, runFailedState),
}

func runFailedState(result string) State {
	switch fleet.Status(result) {
	case fleet.Failed:
		return Holds
	case fleet.Success:
		return Absent
	default:
		return Undecided
	}
}
