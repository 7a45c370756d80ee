package alert

import (
	"slices"
	"strings"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
)

// state is what a condition says of one subject.
type state int

const (
	absent state = iota
	holds
	// undecided neither starts an alert nor ends one: the data is stale, or the outcome is not in yet.
	undecided
)

func holdsIf(condition bool) state {
	if condition {
		return holds
	}
	return absent
}

// Condition is what a rule can watch for, and how it is told.
type Condition struct {
	Name, Description string
	ForSeconds        int64
	Recommended       bool

	// A condition has one of these, unless the evaluator knows it by name. Each also gives the sentence to send.
	ofService  func(*fleet.Service, *facts) (state, string)
	ofInstance func(*fleet.Instance, *facts) (state, string)
	ofCluster  func(*fleet.Cluster, *facts) (state, string)
}

// facts are what conditions know besides their subject.
type facts struct {
	now time.Time
	// restarted are the services of which a container was seen to restart within restartWindow.
	restarted []int64
	// vanished counts each instance's services that went within vanishWindow, and have not come back.
	vanished map[string]int
	// started is when this evaluator did.
	started time.Time
}

const (
	deployed  = "deployed"
	heartbeat = "heartbeat"

	restartWindow = 15 * time.Minute
	vanishWindow  = time.Hour
	// agentsReturnWithin is how long agents may take to find a server that has restarted.
	agentsReturnWithin = 45 * time.Second
	// Argo CD reconciles every application every three minutes by default.
	stalledAfter = 10 * time.Minute
)

// Conditions are all that there are.
var Conditions = []Condition{
	{Name: "degraded", Description: "A service's health is Degraded. It ends when the service is Healthy again.", ForSeconds: 120, Recommended: true, ofService: degraded},
	{Name: "run-failed", Description: "A service's last run failed. Cancelled and dry runs do not count.", Recommended: true, ofService: runFailed},
	{Name: "run-stuck", Description: "A run is still running.", ForSeconds: 1800, Recommended: true, ofService: func(s *fleet.Service, _ *facts) (state, string) {
		if op := s.LastOperation; op != nil && op.Status == fleet.Running {
			return holds, strings.TrimSpace("A run is still running. " + op.Message)
		}
		return absent, ""
	}},
	{Name: "out-of-sync", Description: "A service differs from Git.", ForSeconds: 3600, ofService: func(s *fleet.Service, _ *facts) (state, string) {
		if s.Sync == fleet.Unknown {
			return undecided, ""
		}
		return holdsIf(s.Sync == fleet.OutOfSync), "It differs from Git."
	}},
	{Name: "restarting", Description: "A container restarted within the last 10 to 15 minutes.", ofService: func(s *fleet.Service, f *facts) (state, string) {
		return holdsIf(slices.Contains(f.restarted, s.ID)), "Its containers are restarting."
	}},
	{Name: deployed, Description: "A run succeeded, and the service is healthy. It is sent once a run, and has no end."},
	{Name: "auto-sync-paused", Description: "Someone has paused auto-sync through Argosy.", ForSeconds: 4 * 3600, Recommended: true, ofService: func(s *fleet.Service, _ *facts) (state, string) {
		if s.Pause == nil {
			return absent, ""
		}
		return holds, strings.TrimSpace("Auto-sync was paused by " + s.Pause.Actor + ". " + s.Pause.Reason)
	}},
	{Name: "error-condition", Description: "Argo CD reports an error, such as a dead repository or destination.", ForSeconds: 300, Recommended: true, ofService: func(s *fleet.Service, _ *facts) (state, string) {
		if i := slices.IndexFunc(s.Conditions, fleet.Condition.IsError); i >= 0 {
			return holds, s.Conditions[i].Message
		}
		return absent, ""
	}},
	{Name: "instance-down", Description: "An instance is unreachable, or rejects its token.", ForSeconds: 120, Recommended: true, ofInstance: func(i *fleet.Instance, _ *facts) (state, string) {
		if i.State == fleet.Unreachable || i.State == fleet.Rejected {
			return holds, i.Error
		}
		return unlessStale(i, false), ""
	}},
	{Name: "token-expiring", Description: "An instance's token expires within 14 days.", Recommended: true, ofInstance: func(i *fleet.Instance, f *facts) (state, string) {
		if expiry := i.TokenExpiresAt; expiry != nil && expiry.Sub(f.now) < fleet.ExpiryWarning {
			return holds, "Its token is valid until " + expiry.UTC().Format(time.RFC1123) + ". Generate a new one, and update the instance."
		}
		return absent, ""
	}},
	{Name: "not-reconciled", Description: "An instance's controller has reconciled no application for 10 minutes.", ForSeconds: 300, Recommended: true, ofInstance: func(i *fleet.Instance, _ *facts) (state, string) {
		stalled := i.Services > 0 && !i.ReconciledAt.IsZero() && i.SeenAt.Sub(i.ReconciledAt) > stalledAfter
		return unlessStale(i, stalled), "Its application controller has reconciled nothing since " + i.ReconciledAt.Format(time.RFC1123) + ", so health may be out of date."
	}},
	{Name: "services-vanished", Description: "Within an hour, an instance lost a fifth of its services and at least five, or all of them.", Recommended: true, ofInstance: func(i *fleet.Instance, f *facts) (state, string) {
		lost := f.vanished[i.Name]
		return unlessStale(i, lost > 0 && (i.Services == 0 || (lost >= 5 && 4*lost >= i.Services))), text.Count(lost, "service") + " vanished within an hour."
	}},
	{Name: "agent-down", Description: "A cluster's agent has gone.", ForSeconds: 120, Recommended: true, ofCluster: func(c *fleet.Cluster, f *facts) (state, string) {
		if c.Agent == nil || c.Agent.State != fleet.AgentLost {
			return absent, ""
		} else if f.now.Sub(f.started) < agentsReturnWithin {
			return undecided, ""
		}
		return holds, "Its agent is no longer connected. Check the agent's pod, and its way to Argosy."
	}},
	{Name: "reconcile-failed", Description: "The last reconcile of a cluster from Git failed.", Recommended: true, ofCluster: func(c *fleet.Cluster, _ *facts) (state, string) {
		switch {
		case c.Timeline == nil:
			return absent, ""
		case c.Timeline.Status == fleet.Running:
			return undecided, ""
		}
		return holdsIf(c.Timeline.Status == fleet.Failed), "Its " + c.Timeline.Action + " failed. The cluster's page shows the step."
	}},
	{Name: heartbeat, Description: "Always fires, again and again, so that Argosy's own silence is noticed.", ForSeconds: 300},
}

func unlessStale(i *fleet.Instance, condition bool) state {
	if i.Stale || i.State != fleet.Connected {
		return undecided
	}
	return holdsIf(condition)
}

// degraded gives no all-clear for Progressing, which a crash loop passes through at each restart.
func degraded(s *fleet.Service, _ *facts) (state, string) {
	switch s.Health {
	case fleet.Degraded:
		return holds, "It is Degraded."
	case fleet.Healthy:
		return absent, ""
	}
	return undecided, ""
}

func runFailed(s *fleet.Service, _ *facts) (state, string) {
	switch op := s.LastOperation; {
	case op == nil:
		return absent, ""
	case op.DryRun || op.Cancelled || (op.Status != fleet.Failed && op.Status != fleet.Success):
		return undecided, ""
	default:
		return holdsIf(op.Status == fleet.Failed), op.Message
	}
}

func conditionNamed(name string) *Condition {
	if i := slices.IndexFunc(Conditions, func(c Condition) bool { return c.Name == name }); i >= 0 {
		return &Conditions[i]
	}
	return nil
}

// ConditionNames lists the conditions.
func ConditionNames() []string {
	names := make([]string, len(Conditions))
	for i := range Conditions {
		names[i] = Conditions[i].Name
	}
	return names
}

// CheckCondition refuses a name that no condition has.
func CheckCondition(name string) error {
	if conditionNamed(strings.ToLower(strings.TrimSpace(name))) == nil {
		return fleet.Errorf(fleet.Invalid, "%q is no condition. Use one of %s.", name, strings.Join(ConditionNames(), ", "))
	}
	return nil
}

// Catalogue describes every condition.
func Catalogue() (all []api.AlertCondition) {
	for _, c := range Conditions {
		all = append(all, api.AlertCondition{Name: c.Name, Description: c.Description, ForSeconds: c.ForSeconds, Recommended: c.Recommended})
	}
	return all
}
