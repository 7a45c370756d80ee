package condition

import (
	"argosy.example/argosy/internal/fleet"
)

var reconcileFailed = &Condition{
	Name:        "reconcile-failed",
	Description: "The last reconcile of a cluster from Git failed.",
	Recommended: true,
	OfCluster: func(c *fleet.Cluster, _ Inputs) (State, string) {
		switch {
		case c.Timeline == nil:
			return Absent, ""
		case c.Timeline.Status == fleet.Running:
			return Undecided, ""
		}
		return holdsIf(c.Timeline.Status == fleet.Failed), "Its " + c.Timeline.Action + " failed. The cluster's page shows the step."
	},
	Preview: byStates(fleet.EventCluster, map[string]State{string(fleet.Failed): Holds, string(fleet.Success): Absent, string(fleet.Pending): Absent}),
}
