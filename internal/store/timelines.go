package store

import (
	"context"
	"database/sql"
	"time"

	"argosy.example/argosy/internal/fleet"
)

// timelinesKept is how many of a cluster's timelines stay, the newest.
const timelinesKept = 20

// SaveReported makes a cluster if need be, and writes what the reconciler says of it. An empty class
// leaves the cluster's own, as does any class if the config file declares the cluster.
func (s *Store) SaveReported(ctx context.Context, cluster string, reported Reported, class fleet.Class) error {
	return s.writeFleet(ctx, andTopology, func(tx *sql.Tx, _ int64) error {
		if err := ensureCluster(ctx, tx, cluster); err != nil {
			return err
		}
		return execIn(ctx, tx, `UPDATE clusters SET reported = $1, class = CASE WHEN from_file OR $2 = '' THEN class ELSE $2 END WHERE name = $3`, encode(reported), string(class), cluster)
	})
}

// UnmapCluster unties every destination from a cluster, but for those that the config file maps.
func (s *Store) UnmapCluster(ctx context.Context, cluster string) error {
	return s.writeFleet(ctx, andTopology, func(tx *sql.Tx, _ int64) error {
		return execIn(ctx, tx, `DELETE FROM mappings WHERE cluster = $1 AND NOT from_file`, cluster)
	})
}

// UpdateTimeline changes a timeline, or makes it. Only a change of status enters the change feed:
// output comes far too often for that.
func (s *Store) UpdateTimeline(ctx context.Context, cluster, id string, change func(*fleet.Timeline)) error {
	var before fleet.Timeline
	after := &before
	err := s.write(ctx, func(tx *sql.Tx) error {
		// The upsert locks the row.
		err := tx.QueryRowContext(ctx, `INSERT INTO timelines (cluster, id, created_at, status, detail) VALUES ($1, $2, $3, '', '{}')
			ON CONFLICT (cluster, id) DO UPDATE SET status = timelines.status RETURNING detail`, cluster, id,
			time.Now().UnixMilli()).Scan(jsonColumn{&before})
		if err != nil {
			return err
		}
		after = new(before)
		change(after)
		after.ID = id
		after.Settle()
		return execIn(ctx, tx, `UPDATE timelines SET status = $1, detail = $2 WHERE cluster = $3 AND id = $4`,
			after.Status, encode(after), cluster, id)
	})
	if err != nil || (after.Status == before.Status && after.Action == before.Action) {
		return err
	}
	return s.writeFleet(ctx, andTopology, func(tx *sql.Tx, _ int64) error {
		err := execIn(ctx, tx, `DELETE FROM timelines WHERE cluster = $1 AND id NOT IN (SELECT id FROM timelines WHERE cluster = $1 ORDER BY created_at DESC LIMIT $2)`, cluster, timelinesKept)
		if err != nil {
			return err
		}
		var latest fleet.TimelineSummary
		if err := tx.QueryRowContext(ctx, `SELECT detail FROM timelines WHERE cluster = $1 ORDER BY created_at DESC LIMIT 1`,
			cluster).Scan(jsonColumn{&latest}); err != nil {
			return err
		}
		return execIn(ctx, tx, `UPDATE clusters SET timeline = $1 WHERE name = $2`, encode(latest), cluster)
	})
}

// Timelines gives a cluster's newest timelines, newest first.
func (s *Store) Timelines(ctx context.Context, cluster string, limit int) ([]fleet.Timeline, error) {
	return collect(ctx, s.reader, `SELECT detail FROM timelines WHERE cluster = $1 ORDER BY created_at DESC LIMIT $2`,
		[]any{storable(cluster), limit},
		func(t *fleet.Timeline) []any { return []any{jsonColumn{t}} })
}

// OpenTimeline is one that has not ended, with its cluster.
type OpenTimeline struct {
	Cluster string
	fleet.Timeline
}

// OpenTimelines gives those that are running or pending.
func (s *Store) OpenTimelines(ctx context.Context) ([]OpenTimeline, error) {
	return collect(ctx, s.reader, `SELECT cluster, detail FROM timelines WHERE status IN ($1, $2)`, []any{fleet.Running, fleet.Pending},
		func(t *OpenTimeline) []any { return []any{&t.Cluster, jsonColumn{&t.Timeline}} })
}
