package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// Samples are kept finely for FineFor, and coarsely for as long as events.
const (
	FineSpan   = 5 * time.Minute
	CoarseSpan = time.Hour
	FineFor    = 48 * time.Hour
)

// Sample is a service's restarts and use of CPU and memory. Millicores and Bytes are sums of Measured measurements.
type Sample struct {
	ServiceID                             int64
	At                                    time.Time
	Restarts, Measured, Millicores, Bytes int64
}

// AddSamples adds each sample to its spans.
func (s *Store) AddSamples(ctx context.Context, samples ...Sample) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		add, err := tx.PrepareContext(ctx,
			`INSERT INTO samples (service_id, span, at, restarts, measured, millicores, bytes) VALUES ($1, $2, $3, $4, $5, $6, $7)
			ON CONFLICT (service_id, span, at) DO UPDATE SET restarts = samples.restarts + excluded.restarts, measured = samples.measured + excluded.measured,
			millicores = samples.millicores + excluded.millicores, bytes = samples.bytes + excluded.bytes`)
		if err != nil {
			return err
		}
		defer add.Close()
		for _, m := range samples {
			for _, span := range []time.Duration{FineSpan, CoarseSpan} {
				_, err := add.ExecContext(ctx, m.ServiceID, int64(span.Seconds()), m.At.Truncate(span).UnixMilli(), m.Restarts, m.Measured,
					m.Millicores, m.Bytes)
				if err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// EachSample hands over the samples of one span that start at since or later.
func (s *Store) EachSample(ctx context.Context, services []int64, span time.Duration, since time.Time, each func(*Sample)) error {
	var c conditions
	s.addServices(&c, services)
	c.add("span = %s", int64(span.Seconds()))
	c.addPeriod("at", since, time.Time{})
	return eachRow(ctx, s.reader, `SELECT service_id, at, restarts, measured, millicores, bytes FROM samples`+c.where(), c.args,
		func(rows *sql.Rows) error {
			var m Sample
			err := rows.Scan(&m.ServiceID, timeColumn{&m.At}, &m.Restarts, &m.Measured, &m.Millicores, &m.Bytes)
			each(&m)
			return err
		})
}

// ExpireSamples deletes the fine samples older than FineFor, and all older than retention.
func (s *Store) ExpireSamples(ctx context.Context, now time.Time, retention time.Duration) error {
	expire := func(span, keep time.Duration) error {
		return s.exec(ctx, `DELETE FROM samples WHERE span = $1 AND at < $2`, int64(span.Seconds()), now.Add(-keep).UnixMilli())
	}
	return errors.Join(expire(FineSpan, min(FineFor, retention)), expire(CoarseSpan, retention))
}

// Restarted gives the services with a restart in a fine span that starts at since or later.
func (s *Store) Restarted(ctx context.Context, since time.Time) ([]int64, error) {
	return collect(ctx, s.reader, `SELECT DISTINCT service_id FROM samples WHERE span = $1 AND at >= $2 AND restarts > 0`,
		[]any{int64(FineSpan.Seconds()), since.UnixMilli()}, func(id *int64) []any { return []any{id} })
}
