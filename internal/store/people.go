package store

import (
	"context"
	"time"

	"argosy.example/argosy/internal/fleet"
)

// SavePerson stores what the identity provider said at a sign-in.
func (s *Store) SavePerson(ctx context.Context, holder string, person *fleet.Person) error {
	return s.exec(ctx, `INSERT INTO people (holder, signed_in_at, detail) VALUES ($1, $2, $3)
		ON CONFLICT (holder) DO UPDATE SET signed_in_at = excluded.signed_in_at, detail = excluded.detail`, holder,
		person.SignedInAt.UnixMilli(), encode(person))
}

func personFields(p *fleet.Person) []any { return []any{jsonColumn{p}} }

// Person gives the person whom a pass names, or nil.
func (s *Store) Person(ctx context.Context, holder string) (*fleet.Person, error) {
	return first(collect(ctx, s.reader, `SELECT detail FROM people WHERE holder = $1`, []any{holder}, personFields))
}

// People lists those who have signed in, the latest first. It is for admins, who have no limit.
func (s *Store) People(ctx context.Context) ([]fleet.Person, error) {
	return collect(ctx, s.reader, `SELECT detail FROM people ORDER BY signed_in_at DESC`, nil, personFields)
}

// ForgetPeople deletes those with no session whose last sign-in was before a time.
func (s *Store) ForgetPeople(ctx context.Context, before time.Time) error {
	return s.exec(ctx, `DELETE FROM people WHERE signed_in_at < $1 AND holder NOT IN (SELECT holder FROM passes)`, before.UnixMilli())
}

// first gives nil for no items.
func first[T any](items []T, err error) (*T, error) {
	if err != nil || len(items) == 0 {
		return nil, err
	}
	return &items[0], nil
}
