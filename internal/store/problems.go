package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"argosy.example/argosy/internal/fleet"
)

// ProblemWrite is a change to one service's problem.
type ProblemWrite struct {
	ServiceID int64
	// EndedAt, if set, first ends the problem that it has.
	EndedAt time.Time
	// Problem, if set, is the one that it has from now on: the same one, unless that has just ended.
	Problem *fleet.Problem
	// Diagnosis is kept with the problem's AfterRun.
	Diagnosis *fleet.Diagnosis
	Bad       *fleet.BadDeployment
	Events    []fleet.Event
}

// SaveProblems writes changes to problems in one transaction. A service that has gone meanwhile gets none.
func (s *Store) SaveProblems(ctx context.Context, writes ...ProblemWrite) error {
	return s.writeFleet(ctx, servicesOnly, func(tx *sql.Tx, version int64) error {
		for i := range writes {
			if err := s.saveProblem(ctx, tx, version, &writes[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Store) saveProblem(ctx context.Context, tx *sql.Tx, version int64, w *ProblemWrite) error {
	detail := encode(w.Problem)
	err := changeRows(ctx, tx, sql.ErrNoRows, `UPDATE services SET problem = $1, version = $2 WHERE id = $3 AND NOT gone`,
		detail, version, w.ServiceID)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err == nil && !w.EndedAt.IsZero() {
		err = endProblem(ctx, tx, w.ServiceID, w.EndedAt)
	}
	if err == nil && w.Problem != nil {
		err = putProblem(ctx, tx, w, detail)
	}
	if err == nil && w.Bad != nil {
		err = execIn(ctx, tx, markBad, storable(w.Bad.Why), w.ServiceID, w.Bad.Number)
	}
	if err != nil {
		return err
	}
	return s.saveEvents(ctx, tx, w.Events)
}

func endProblem(ctx context.Context, tx *sql.Tx, serviceID int64, at time.Time) error {
	return execIn(ctx, tx, `UPDATE problems SET ended_at = $1 WHERE service_id = $2 AND ended_at = 0`, at.UnixMilli(), serviceID)
}

func putProblem(ctx context.Context, tx *sql.Tx, w *ProblemWrite, detail string) error {
	var id int64
	args := []any{w.Problem.Since.UnixMilli(), detail, w.ServiceID}
	err := tx.QueryRowContext(ctx,
		`UPDATE problems SET started_at = $1, detail = $2 WHERE service_id = $3 AND ended_at = 0 RETURNING id`, args...).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		err = tx.QueryRowContext(ctx,
			`INSERT INTO problems (started_at, detail, service_id, ended_at) VALUES ($1, $2, $3, 0) RETURNING id`, args...).Scan(&id)
	}
	if err != nil || w.Diagnosis == nil {
		return err
	}
	return execIn(ctx, tx, `INSERT INTO diagnoses (problem_id, run_number, detail) VALUES ($1, $2, $3)
		ON CONFLICT (problem_id, run_number) DO UPDATE SET detail = excluded.detail`, id, w.Problem.AfterRun, encode(w.Diagnosis))
}

// problemRow reads the end of a problem, which is 0 while it lasts.
type problemRow struct {
	fleet.ProblemRecord
	endedAt time.Time
}

func (r *problemRow) fields() []any {
	return []any{jsonColumn{&r.Problem}, &r.ServiceID, timeColumn{&r.endedAt}}
}

func problemRecords(rows []problemRow, err error) ([]fleet.ProblemRecord, error) {
	records := make([]fleet.ProblemRecord, len(rows))
	for i, row := range rows {
		records[i] = row.ProblemRecord
		records[i].WellSince = time.Time{}
		if !row.endedAt.IsZero() {
			records[i].EndedAt, records[i].Recovering = &row.endedAt, false
		}
	}
	return records, err
}

// Problems lists the services' problems that last, or that ended at since or later, oldest first.
func (s *Store) Problems(ctx context.Context, services []int64, since time.Time) ([]fleet.ProblemRecord, error) {
	var c conditions
	s.addIDs(&c, "service_id", services)
	c.add("(ended_at = 0 OR ended_at >= %s)", since.UnixMilli())
	query := `SELECT detail, service_id, ended_at FROM problems` + c.where() + ` ORDER BY id`
	return problemRecords(collect(ctx, s.reader, query, c.args, (*problemRow).fields))
}

// ProblemsAfter lists the problems that followed a run, each with its diagnosis of that time.
func (s *Store) ProblemsAfter(ctx context.Context, serviceID int64, run int) ([]fleet.ProblemRecord, error) {
	return problemRecords(collect(ctx, s.reader, `SELECT p.detail, p.service_id, p.ended_at, d.detail
		FROM problems p JOIN diagnoses d ON d.problem_id = p.id WHERE p.service_id = $1 AND d.run_number = $2 ORDER BY p.id`,
		[]any{serviceID, run}, func(r *problemRow) []any { return append(r.fields(), jsonColumn{&r.Diagnosis}) }))
}

// DeleteProblemsBefore applies retention to problems that have ended, but for each run's first,
// which stays as long as the run does.
func (s *Store) DeleteProblemsBefore(ctx context.Context, cutoff time.Time) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		err := execIn(ctx, tx, `DELETE FROM problems WHERE ended_at > 0 AND ended_at < $1 AND id NOT IN (
			SELECT min(p.id) FROM problems p JOIN diagnoses d ON d.problem_id = p.id
			JOIN runs r ON r.service_id = p.service_id AND r.number = d.run_number GROUP BY p.service_id, d.run_number)`, cutoff.UnixMilli())
		if err != nil {
			return err
		}
		return execIn(ctx, tx, `DELETE FROM diagnoses WHERE problem_id NOT IN (SELECT id FROM problems)`)
	})
}

// SaveLookDelays replaces the record of which instances' services wait too long to be looked at.
func (s *Store) SaveLookDelays(ctx context.Context, delays []fleet.LookDelay) error {
	rows := make([][]any, len(delays))
	for i, delay := range delays {
		rows[i] = []any{delay.Instance, delay.Seconds}
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		if err := execIn(ctx, tx, `DELETE FROM look_delays`); err != nil {
			return err
		}
		return s.insertRows(ctx, tx, `INSERT INTO look_delays (instance, seconds)`, ``, rows)
	})
}

// LookDelays reads that record. The caller checks it against their scope.
func (s *Store) LookDelays(ctx context.Context) ([]fleet.LookDelay, error) {
	return collect(ctx, s.reader, `SELECT instance, seconds FROM look_delays ORDER BY instance`, nil,
		func(d *fleet.LookDelay) []any { return []any{&d.Instance, &d.Seconds} })
}
