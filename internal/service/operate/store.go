package operate

import (
	"context"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
)

// Store is what actions need of the database.
type Store interface {
	Exclusive(ctx context.Context, name string, work func(context.Context) error) error
	ClaimRequest(ctx context.Context, key, digest string) (*store.Request, error)
	FinishRequest(ctx context.Context, key, outcome string) error
	UpdateMarks(ctx context.Context, serviceID int64, change func(*fleet.Marks) error) error
	RunStore
	BatchStore
}

// RunStore keeps actions and their runs.
type RunStore interface {
	AddAction(ctx context.Context, action *fleet.Action) error
	SettleAction(ctx context.Context, action *fleet.Action) error
	Action(ctx context.Context, id string) (*fleet.Action, error)
	Run(ctx context.Context, service *fleet.Service, number int) (*fleet.Run, error)
	Runs(ctx context.Context, query store.RunQuery) ([]store.ServiceRun, error)
	MarkBad(ctx context.Context, serviceID int64, bad fleet.BadDeployment) error
	MarkCancelled(ctx context.Context, serviceID int64, number int, actor string) error
}

// BatchStore keeps batches and their progress.
type BatchStore interface {
	AddBatch(ctx context.Context, batch *fleet.Batch) error
	SaveBatch(ctx context.Context, batch *fleet.Batch) error
	SaveStep(ctx context.Context, batchID string, position int, step *fleet.BatchStep) error
	Batch(ctx context.Context, id string) (*fleet.Batch, error)
	BatchIDs(ctx context.Context, limit int, states ...string) ([]string, error)
	AskStop(ctx context.Context, id, actor string) error
	StoppedBy(ctx context.Context, id string) (string, error)
}
