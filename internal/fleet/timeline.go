package fleet

import (
	"slices"
	"time"
)

// The actions that Argosy's own steps follow.
const (
	TimelineCreate = "create"
	TimelineDelete = "delete"
)

// The stages that the server adds from what discovery sees. All others are the reconciler's.
const (
	StageApplications = "applications"
	StageHealthy      = "healthy"
	StageGone         = "gone"
)

// The limits of a report. Of a step's output, the end is kept.
const (
	MaxTimelineSteps = 200
	MaxOutputLines   = 200
	MaxOutputLine    = 500
)

// TimelineStep is one part of a cluster's way.
type TimelineStep struct {
	Stage      string    `json:"stage" maxLength:"100" doc:"A hook, or create, update, register, deregister, delete, applications, healthy or gone."`
	Name       string    `json:"name,omitzero" maxLength:"1000" doc:"WORKFLOW / JOB / STEP, for a step within its stage."`
	Status     Status    `json:"status" enum:"success,failed,running,pending,cancelled" doc:"A skipped step is cancelled."`
	StartedAt  time.Time `json:"startedAt,omitzero"`
	FinishedAt time.Time `json:"finishedAt,omitzero"`
	Message    string    `json:"message,omitzero" maxLength:"4000"`
	Output     []string  `json:"output,omitzero" maxItems:"200" doc:"Its last lines, masked."`
	Omitted    int       `json:"omitted,omitzero" doc:"How many earlier lines are left out."`
}

// TimelineReport is one reconciliation of one cluster so far. Each report replaces the one before.
type TimelineReport struct {
	Action        string         `json:"action" maxLength:"20" doc:"create, adopt, update or delete."`
	Commit        string         `json:"commit,omitzero" maxLength:"100"`
	CommitSubject string         `json:"commitSubject,omitzero" maxLength:"1000"`
	CommitAuthor  string         `json:"commitAuthor,omitzero" maxLength:"1000"`
	CommittedAt   time.Time      `json:"committedAt,omitzero"`
	StartedAt     time.Time      `json:"startedAt"`
	FinishedAt    time.Time      `json:"finishedAt,omitzero" doc:"When the reconciler was done with the cluster."`
	Error         string         `json:"error,omitzero" maxLength:"4000"`
	Steps         []TimelineStep `json:"steps" maxItems:"200"`
}

// ClusterReport is what the reconciler sends.
type ClusterReport struct {
	ClusterFacts
	Production *bool           `json:"production,omitzero" doc:"Absent when the definition does not say."`
	Timeline   *TimelineReport `json:"timeline,omitzero" doc:"Absent when the cluster needed nothing."`
}

// TimelineSummary is how a timeline stands.
type TimelineSummary struct {
	ID     string `json:"id"`
	Action string `json:"action"`
	Status Status `json:"status" enum:"success,failed,running,pending,cancelled" doc:"Pending means that the reconciler is done, and the applications are awaited."`
}

// Timeline is a cluster's way from a commit to its last healthy application, or to its end.
type Timeline struct {
	TimelineReport
	ID         string    `json:"id"`
	Status     Status    `json:"status" enum:"success,failed,running,pending,cancelled"`
	FailedStep string    `json:"failedStep,omitzero"`
	ReportedAt time.Time `json:"reportedAt" doc:"When the reconciler was last heard from."`
	// Arrival holds the server's own steps.
	Arrival []TimelineStep `json:"arrival" doc:"What Argosy itself saw of the applications afterwards."`
}

// Settle derives the status, and the step that failed, from the steps.
func (t *Timeline) Settle() {
	t.Status, t.FailedStep = Success, ""
	switch {
	case t.Error != "":
		t.Status = Failed
		for _, step := range slices.Concat(t.Steps, t.Arrival) { // the last is the narrowest
			if step.Status == Failed {
				t.FailedStep = step.Stage
				if step.Name != "" {
					t.FailedStep += ": " + step.Name
				}
			}
		}
	case t.FinishedAt.IsZero():
		t.Status = Running
	case slices.ContainsFunc(t.Arrival, func(step TimelineStep) bool { return step.Status == Running || step.Status == Pending }):
		t.Status = Pending
	}
}
