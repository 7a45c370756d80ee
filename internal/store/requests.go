package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// requestLife is how long an idempotency key is remembered.
const requestLife = 24 * time.Hour

// Request is one that carried an idempotency key.
type Request struct {
	// Digest tells whether a second one with that key asks for the same.
	Digest string
	// Outcome is empty while the request is under way, and stays so if its server stopped.
	Outcome string
}

// ClaimRequest stores a key, and gives nil. If the key is known, it gives the request that had it first.
func (s *Store) ClaimRequest(ctx context.Context, key, digest string) (earlier *Request, err error) {
	err = s.write(ctx, func(tx *sql.Tx) error {
		now, taken := time.Now(), errors.New("taken")
		if err := execIn(ctx, tx, `DELETE FROM requests WHERE created_at < $1`, now.Add(-requestLife).UnixMilli()); err != nil {
			return err
		}
		err := changeRows(ctx, tx, taken, `INSERT INTO requests (id, created_at, digest, outcome) VALUES ($1, $2, $3, '') ON CONFLICT DO NOTHING`,
			key, now.UnixMilli(), digest)
		if !errors.Is(err, taken) {
			return err
		}
		earlier = new(Request)
		return tx.QueryRowContext(ctx, `SELECT digest, outcome FROM requests WHERE id = $1`, key).Scan(&earlier.Digest, &earlier.Outcome)
	})
	return earlier, err
}

// FinishRequest stores the outcome of a request or, given none, frees its key for another try.
func (s *Store) FinishRequest(ctx context.Context, key, outcome string) error {
	if outcome == "" {
		return s.exec(ctx, `DELETE FROM requests WHERE id = $1`, key)
	}
	return s.exec(ctx, `UPDATE requests SET outcome = $1 WHERE id = $2`, storable(outcome), key)
}
