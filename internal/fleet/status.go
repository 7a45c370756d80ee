package fleet

import (
	"cmp"
	"slices"
)

// Status sums up a service or a run.
type Status string

// The statuses. A service is Cancelled when its health is Suspended; a run never is.
const (
	Success   Status = "success"
	Failed    Status = "failed"
	Running   Status = "running"
	Pending   Status = "pending"
	Cancelled Status = "cancelled"
)

// Statuses lists them, the most urgent first.
var Statuses = []Status{Failed, Running, Pending, Cancelled, Success}

// Argo CD's words for health and sync.
const (
	Healthy     = "Healthy"
	Progressing = "Progressing"
	Degraded    = "Degraded"
	Suspended   = "Suspended"
	Missing     = "Missing"
	Unknown     = "Unknown"
	Synced      = "Synced"
	OutOfSync   = "OutOfSync"
)

// RunStatus maps an operation's phase.
func RunStatus(phase string) Status {
	switch phase {
	case "Running", "Terminating":
		return Running
	case "Succeeded":
		return Success
	case "Failed", "Error":
		return Failed
	}
	return Pending
}

// ServiceStatus looks at the operation's phase first, then health, then sync.
func ServiceStatus(phase, health, sync string) Status {
	if status := RunStatus(phase); status == Running || status == Failed {
		return status
	}
	switch {
	case health == Degraded || health == Missing:
		return Failed
	case health == Suspended:
		return Cancelled
	case health == Progressing:
		return Running
	case health == Healthy && sync == Synced:
		return Success
	}
	return Pending
}

// assess sets the summary's status and problem from what else it holds.
func (s *Summary) assess(op *Operation, healthMessage string) {
	var phase string
	if op != nil {
		phase = op.Phase
	}
	s.Status = ServiceStatus(phase, s.Health, s.Sync)
	// When the comparison fails, "Healthy" only says that there was nothing to look at.
	if s.Status == Success && slices.ContainsFunc(s.Conditions, func(c Condition) bool { return c.Type == "ComparisonError" }) {
		s.Status = Pending
	}
	s.Problem = s.findProblem(healthMessage)
}

func (s *Summary) findProblem(healthMessage string) *Problem {
	if i := slices.IndexFunc(s.Conditions, Condition.IsError); i >= 0 {
		condition := s.Conditions[i]
		return &Problem{Kind: condition.Type, Message: condition.Message, Since: condition.Since}
	}
	// A dry run changes nothing, so it neither makes a problem nor ends one.
	var last LastOperation
	if run := s.LastRealRun(); run != nil && run.Status != Pending {
		last = *run
	}
	switch {
	case ServiceStatus(last.Phase, s.Health, s.Sync) != Failed:
		return nil
	case last.Cancelled:
		return &Problem{Kind: "SyncCancelled", Message: "The last sync was cancelled.", Since: *last.FinishedAt}
	case last.Status == Failed:
		return &Problem{Kind: "SyncFailed", Message: cmp.Or(last.Cause, last.Message), Since: *last.FinishedAt}
	case s.Health == Missing:
		return &Problem{Kind: Missing, Message: cmp.Or(healthMessage, "Resources that Git defines are not in the cluster."), Since: s.HealthSince}
	}
	return &Problem{Kind: Degraded, Message: cmp.Or(healthMessage, "One or more resources are degraded."), Since: s.HealthSince}
}
