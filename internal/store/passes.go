package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// PassKind tells sessions from sign-in links.
type PassKind string

// The kinds of pass.
const (
	Session    PassKind = "session"
	SignInLink PassKind = "link"
)

// AddPass stores the hash of a new pass, and clears away those that have expired.
func (s *Store) AddPass(ctx context.Context, kind PassKind, hash, holder string, expires time.Time) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		if err := execIn(ctx, tx, `DELETE FROM passes WHERE expires_at < $1`, time.Now().UnixMilli()); err != nil {
			return err
		}
		return execIn(ctx, tx, `INSERT INTO passes (hash, kind, holder, expires_at) VALUES ($1, $2, $3, $4)`, hash, kind, holder, expires.UnixMilli())
	})
}

const validPass = ` FROM passes WHERE hash = $1 AND kind = $2 AND expires_at > $3`

// PassHolder gives the holder of a pass, or "" if it is unknown or has expired.
func (s *Store) PassHolder(ctx context.Context, kind PassKind, hash string) (string, error) {
	return holderOf(s.reader.QueryRowContext(ctx, `SELECT holder`+validPass, hash, kind, time.Now().UnixMilli()))
}

// TakePass is PassHolder, and deletes the pass: of two callers, one gets it.
func (s *Store) TakePass(ctx context.Context, kind PassKind, hash string) (string, error) {
	return holderOf(s.writer.QueryRowContext(ctx, `DELETE`+validPass+` RETURNING holder`, hash, kind, time.Now().UnixMilli()))
}

func holderOf(row *sql.Row) (holder string, err error) {
	if err = row.Scan(&holder); errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return holder, err
}
