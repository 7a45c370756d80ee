package condition

import (
	"argosy.example/argosy/internal/fleet"
)

var runFailed = &Condition{
	Name:        "run-failed",
	Description: "A service's last run failed. Cancelled and dry runs do not count.",
	Recommended: true,
	Diagnose:    true,
	OfService: func(s *fleet.Service, _ Inputs) (State, string) {
		op := s.LastOperation
		switch {
		case op == nil:
			return Absent, ""
		case op.DryRun || op.Cancelled:
			return Undecided, ""
		}
		return runFailedState(string(op.Status)), op.Message
	},
	Preview: Preview{EventKind: fleet.EventRun, StateOf: runFailedState},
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
