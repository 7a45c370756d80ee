package condition

import (
	"time"

	"argosy.example/argosy/internal/fleet"
)

var agentDown = &Condition{
	Name:        "agent-down",
	Description: "A cluster's agent has gone.",
	ForSeconds:  120,
	Recommended: true,
	OfCluster: func(c *fleet.Cluster, in Inputs) (State, string) {
		switch {
		case c.Agent == nil || c.Agent.State != fleet.AgentLost:
			return Absent, ""
		case in.Uptime() < agentsReturnWithin:
			return Undecided, ""
		}
		return Holds, "Its agent is no longer connected. Check the agent's pod, and its way to Argosy."
	},
	Ended:   "Its agent is connected again.",
	Preview: byStates(fleet.EventCluster, map[string]State{string(fleet.AgentLost): Holds, string(fleet.AgentConnected): Absent}),
}

// agentsReturnWithin is how long agents may take to find a server that has restarted.
const agentsReturnWithin = 45 * time.Second
