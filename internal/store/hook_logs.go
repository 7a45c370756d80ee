package store

import (
	"context"
	"database/sql"
	"errors"

	"argosy.example/argosy/internal/fleet"
)

// SaveHookLogs keeps the logs of a run's failed hooks, in place of any that it had.
func (s *Store) SaveHookLogs(ctx context.Context, serviceID int64, run int, logs []fleet.HookLog) error {
	return s.exec(ctx, `INSERT INTO hook_logs (service_id, run_number, logs) VALUES ($1, $2, $3)
		ON CONFLICT (service_id, run_number) DO UPDATE SET logs = excluded.logs`, serviceID, run, encode(logs))
}

// HookLogs reads them, for a service that the caller has already found within their scope.
func (s *Store) HookLogs(ctx context.Context, serviceID int64, run int) (logs []fleet.HookLog, err error) {
	err = s.reader.QueryRowContext(ctx, `SELECT logs FROM hook_logs WHERE service_id = $1 AND run_number = $2`,
		serviceID, run).Scan(jsonColumn{&logs})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return logs, err
}

// DeleteOrphanedHookLogs deletes those whose run has expired.
func (s *Store) DeleteOrphanedHookLogs(ctx context.Context) error {
	return s.exec(ctx, `DELETE FROM hook_logs WHERE NOT EXISTS
		(SELECT 1 FROM runs WHERE runs.service_id = hook_logs.service_id AND runs.number = hook_logs.run_number)`)
}
