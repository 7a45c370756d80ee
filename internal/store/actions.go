package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"argosy.example/argosy/internal/fleet"
)

// AddAction stores the intent, before anything is sent.
func (s *Store) AddAction(ctx context.Context, action *fleet.Action) error {
	return s.exec(ctx, `INSERT INTO actions (id, created_at, state, detail) VALUES ($1, $2, $3, $4)`,
		action.ID, action.CreatedAt.UnixMilli(), action.State, encode(action))
}

// SettleAction records Argo CD's answer, unless the run has been seen meanwhile, which is better proof.
func (s *Store) SettleAction(ctx context.Context, action *fleet.Action) error {
	const settle = `UPDATE actions SET state = $1, detail = $2 WHERE id = $3 AND run_number = 0`
	if !action.Unmarked {
		return s.exec(ctx, settle, action.State, encode(action), action.ID)
	}
	// Its run may have come before the answer. As a fleet transaction, this cannot cross discovery's.
	return s.writeFleet(ctx, servicesOnly, func(tx *sql.Tx, _ int64) error {
		if err := execIn(ctx, tx, settle, action.State, encode(action), action.ID); err != nil {
			return err
		}
		runs, err := collect(ctx, tx, selectRuns+` WHERE service_id = $1 AND number > $2 ORDER BY number`,
			[]any{action.ServiceID, action.AfterRun}, runFields)
		if err != nil {
			return err
		}
		return attachActions(ctx, tx, runs)
	})
}

const selectActions = `SELECT detail, state, run_number FROM actions`

func actionFields(a *fleet.Action) []any { return []any{jsonColumn{a}, &a.State, &a.RunNumber} }

// Action reads one action. The caller checks its service against their scope.
func (s *Store) Action(ctx context.Context, id string) (*fleet.Action, error) {
	action := new(fleet.Action)
	err := s.reader.QueryRowContext(ctx, selectActions+` WHERE id = $1`, storable(id)).Scan(actionFields(action)...)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, NoSuchAction(id)
	}
	return action, err
}

// NoSuchAction is the error for an id that no action has.
func NoSuchAction(id string) error { return fleet.Errorf(fleet.NotFound, "There is no action %q.", id) }

// attachWithin is how long after an action its run is still looked for: Argosy may have been down.
const attachWithin = 7 * 24 * time.Hour

// attachActions gives runs that Argosy started their actor, reason and kind.
func attachActions(ctx context.Context, tx *sql.Tx, runs []ServiceRun) error {
	now := time.Now()
	actions, err := collect(ctx, tx, selectActions+` WHERE run_number = 0 AND created_at > $1 AND state <> $2 ORDER BY created_at DESC`,
		[]any{now.Add(-attachWithin).UnixMilli(), fleet.ActionRefused}, actionFields)
	if err != nil {
		return err
	}
	taken := errors.New("another action's run")
	for _, action := range actions {
		for _, run := range runs {
			if run.ServiceID != action.ServiceID || !action.Started(run.Run, now) {
				continue
			}
			err := changeRows(ctx, tx, taken,
				`UPDATE runs SET kind = $1, actor = $2, reason = $3, action_id = $4 WHERE service_id = $5 AND number = $6 AND action_id = ''`,
				action.Kind, storable(action.Actor), storable(action.Reason), action.ID, run.ServiceID, run.Number)
			if errors.Is(err, taken) {
				continue
			}
			if err == nil {
				err = execIn(ctx, tx, `UPDATE actions SET state = $1, run_number = $2 WHERE id = $3`, fleet.ActionAccepted, run.Number, action.ID)
			}
			if err != nil {
				return err
			}
			break
		}
	}
	return nil
}
