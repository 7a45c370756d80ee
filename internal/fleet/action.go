package fleet

import "time"

// ActionState is how far a sync or rollback that Argosy asked for has got.
type ActionState string

// The states. An action is sent once; one whose reply was lost stays unknown until its run is seen.
const (
	ActionIntended ActionState = "intended"
	ActionAccepted ActionState = "accepted"
	ActionRefused  ActionState = "refused"
	ActionUnknown  ActionState = "unknown"
)

// Action is the intent to start a run. Discovery attaches the run when it sees the operation.
type Action struct {
	ID        string      `json:"id"`
	Kind      string      `json:"kind" enum:"sync,rollback"`
	ServiceID int64       `json:"serviceId"`
	Service   ServiceKey  `json:"service"`
	Actor     string      `json:"actor"`
	Reason    string      `json:"reason,omitzero"`
	CreatedAt time.Time   `json:"createdAt"`
	State     ActionState `json:"state" enum:"intended,accepted,refused,unknown"`
	RunNumber int         `json:"runNumber,omitzero" doc:"Set once the run has been seen."`
	Revision  string      `json:"revision,omitzero" doc:"What a rollback goes back to."`
	AfterRun  int         `json:"afterRun" doc:"The service's last run when the action was made."`
	DryRun    bool        `json:"dryRun,omitzero"`
	Unmarked  bool        `json:"unmarked,omitzero" doc:"Argo CD accepted it without keeping the mark that tells its run, so the next run by a person is taken for it."`
}

// matchWindow bounds how long an action waits for a run that does not carry its id.
const matchWindow = 15 * time.Minute

// Started reports whether run is the one that the action asked for.
func (a *Action) Started(run *Run, now time.Time) bool {
	follows := run.Number > a.AfterRun && run.ActionID == "" && run.Actor != AutoSyncActor &&
		(a.DryRun || !run.DryRun) && now.Sub(a.CreatedAt) < matchWindow
	switch {
	case a.Kind == KindSync:
		return run.ActionID == a.ID || (a.Unmarked && follows)
	case a.Unmarked:
		return follows && (run.Revision == a.Revision || run.Revision == "")
	}
	seenOnlyInHistory := run.Message == "" && run.History != nil
	return follows && run.Revision == a.Revision && (run.Options.ApplyOnly || seenOnlyInHistory)
}

// ResourceAction is something that Argo CD offers to do to a resource.
type ResourceAction struct {
	Name        string        `json:"name"`
	DisplayName string        `json:"displayName,omitzero"`
	Disabled    bool          `json:"disabled" doc:"It does not apply to the resource as it is now."`
	Params      []ActionParam `json:"params,omitzero" doc:"What must be given to run it."`
}

// ActionParam is a parameter of a resource action.
type ActionParam struct {
	Name string `json:"name"`
}
