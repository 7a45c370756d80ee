package store

import (
	"context"
	"database/sql"
	"time"
)

// PassKind tells sessions from the codes that start one.
type PassKind string

// The kinds of pass.
const (
	Session    PassKind = "session"
	SignInLink PassKind = "link"
	LoginCode  PassKind = "login"
)

// Pass is a secret that stands for its holder for a while.
type Pass struct {
	Hash      string    `json:"-"`
	Holder    string    `json:"-"`
	ExpiresAt time.Time `json:"-"`

	User      string    `json:"user"`
	Client    string    `json:"client"`
	From      string    `json:"from"`
	CreatedAt time.Time `json:"createdAt"`
	// NotAfter ends the session that a code starts, when a session made the code.
	NotAfter time.Time `json:"notAfter"`
}

const (
	passColumns = `detail, hash, holder, expires_at`
	validPass   = ` FROM passes WHERE hash = $1 AND kind = $2 AND expires_at > $3`
)

func passFields(p *Pass) []any {
	return []any{jsonColumn{p}, &p.Hash, &p.Holder, timeColumn{&p.ExpiresAt}}
}

// AddPass stores a new pass, and clears away those that have expired.
func (s *Store) AddPass(ctx context.Context, kind PassKind, pass Pass) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		if err := execIn(ctx, tx, `DELETE FROM passes WHERE expires_at < $1`, time.Now().UnixMilli()); err != nil {
			return err
		}
		return execIn(ctx, tx, `INSERT INTO passes (kind, `+passColumns+`) VALUES ($1, $2, $3, $4, $5)`, kind, encode(pass), pass.Hash,
			pass.Holder, pass.ExpiresAt.UnixMilli())
	})
}

// Pass gives nil for one that is unknown or has expired.
func (s *Store) Pass(ctx context.Context, kind PassKind, hash string) (*Pass, error) {
	return first(collect(ctx, s.reader, `SELECT `+passColumns+validPass, []any{hash, kind, time.Now().UnixMilli()}, passFields))
}

// TakePass is Pass, and deletes the pass: of two callers, one gets it.
func (s *Store) TakePass(ctx context.Context, kind PassKind, hash string) (*Pass, error) {
	return first(collect(ctx, s.writer, `DELETE`+validPass+` RETURNING `+passColumns, []any{hash, kind, time.Now().UnixMilli()}, passFields))
}

// Sessions lists a holder's, or everyone's for "", those that last longest first.
func (s *Store) Sessions(ctx context.Context, holder string) ([]Pass, error) {
	var c conditions
	c.add("kind = %s", string(Session))
	c.add("expires_at > %s", time.Now().UnixMilli())
	if holder != "" {
		c.add("holder = %s", holder)
	}
	return collect(ctx, s.reader, `SELECT `+passColumns+` FROM passes`+c.where()+` ORDER BY expires_at DESC, hash`, c.args, passFields)
}

// EndSession deletes a session, and its holder's unused codes, which would start another.
func (s *Store) EndSession(ctx context.Context, session Pass) error {
	return s.exec(ctx, `DELETE FROM passes WHERE hash = $1 OR (holder = $2 AND kind <> $3)`, session.Hash, session.Holder, Session)
}
