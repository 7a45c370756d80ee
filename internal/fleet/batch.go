package fleet

import "time"

// What a batch can do, besides KindSync and KindRollback.
const (
	KindRefresh = "refresh"
	KindPause   = "pause"
	KindResume  = "resume"
)

// The states of a batch and of its steps.
const (
	StatePlanned     = "planned"
	StateQueued      = "queued"
	StateRunning     = "running"
	StateSucceeded   = "succeeded"
	StateFailed      = "failed"
	StateStopped     = "stopped"
	StateInterrupted = "interrupted"
	StateSkipped     = "skipped"
	StateNotRun      = "not-run"
)

// BatchOptions say what a batch does to each service, and how fast.
type BatchOptions struct {
	Kind           string `json:"kind" enum:"sync,refresh,rollback,pause,resume"`
	Revision       string `json:"revision,omitzero" maxLength:"300" doc:"For sync."`
	Prune          bool   `json:"prune,omitzero" doc:"For sync and rollback."`
	Force          bool   `json:"force,omitzero" doc:"For sync."`
	ApplyOnly      bool   `json:"applyOnly,omitzero" doc:"For sync."`
	DryRun         bool   `json:"dryRun,omitzero" doc:"For sync."`
	Hard           bool   `json:"hard,omitzero" doc:"For refresh."`
	PauseAutoSync  bool   `json:"pauseAutoSync,omitzero" doc:"For rollback."`
	Concurrency    int    `json:"concurrency,omitzero" minimum:"0" maximum:"50" doc:"Services at a time; 5 by default."`
	Canary         int    `json:"canary,omitzero" minimum:"0" doc:"So many services go first, in a wave of their own."`
	TimeoutSeconds int    `json:"timeoutSeconds,omitzero" minimum:"0" maximum:"86400" doc:"For each service to become healthy; 600 by default."`
}

// Batch is one action on many services, in waves.
type Batch struct {
	ID string `json:"id,omitzero" doc:"Absent in a plan."`
	BatchOptions
	Actor        string         `json:"actor"`
	Reason       string         `json:"reason,omitzero"`
	CreatedAt    time.Time      `json:"createdAt"`
	FinishedAt   *time.Time     `json:"finishedAt"`
	State        string         `json:"state" enum:"planned,queued,running,succeeded,failed,stopped,interrupted"`
	Message      string         `json:"message,omitzero"`
	Confirmation string         `json:"confirmation,omitzero" doc:"Why starting it needs confirm."`
	Warnings     []string       `json:"warnings"`
	Counts       map[string]int `json:"counts" doc:"Steps by state."`
	Steps        []BatchStep    `json:"steps" doc:"In order. Empty in a list of batches."`
}

// Ended reports whether nothing more will happen.
func (b *Batch) Ended() bool { return b.State != StateQueued && b.State != StateRunning }

// BatchStep is a batch's work on one service.
type BatchStep struct {
	ServiceID       int64      `json:"serviceId"`
	Service         ServiceKey `json:"service"`
	Cluster         string     `json:"cluster"`
	Environment     string     `json:"environment"`
	EnvironmentType string     `json:"environmentType" enum:"PRODUCTION,STAGING"`
	Wave            string     `json:"wave" enum:"canary,staging,production"`
	State           string     `json:"state" enum:"planned,skipped,running,succeeded,failed,interrupted,not-run"`
	Message         string     `json:"message,omitzero"`
	ToRun           int        `json:"toRun,omitzero" doc:"The run that a rollback goes back to."`
	ActionID        string     `json:"actionId,omitzero"`
	RunNumber       int        `json:"runNumber,omitzero"`
}
