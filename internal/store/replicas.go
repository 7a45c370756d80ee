package store

import (
	"context"
	"database/sql"
	"time"
)

// postgresNow is the database's clock, since replicas' own may disagree.
const postgresNow = `(extract(epoch FROM clock_timestamp()) * 1000)::bigint`

// Announce records that a replica lives at url, forgets those silent for longer than patience, and
// gives the URLs of the rest by id. It is for PostgreSQL only.
func (s *Store) Announce(ctx context.Context, id, url string, patience time.Duration) (map[string]string, error) {
	err := s.exec(ctx, `INSERT INTO replicas (id, url, seen_at) VALUES ($1, $2, `+postgresNow+`) ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at`, id, url)
	if err == nil {
		err = s.exec(ctx, `DELETE FROM replicas WHERE seen_at < `+postgresNow+` - $1`, patience.Milliseconds())
	}
	if err != nil {
		return nil, err
	}
	return s.Replicas(ctx)
}

// Replicas gives the URLs of the replicas, by id.
func (s *Store) Replicas(ctx context.Context) (map[string]string, error) {
	urls := map[string]string{}
	err := eachRow(ctx, s.reader, `SELECT id, url FROM replicas`, nil, func(rows *sql.Rows) error {
		var id, url string
		err := rows.Scan(&id, &url)
		urls[id] = url
		return err
	})
	return urls, err
}

const ticketLabel = "replica-ticket"

// SealTicket makes a value that only a holder of the encryption key, so another replica, can have made.
func (s *Store) SealTicket(ticket any) []byte { return s.secrets.seal(ticketLabel, ticket) }

// OpenTicket reads what SealTicket made.
func (s *Store) OpenTicket(sealed []byte, ticket any) error {
	return s.secrets.open(ticketLabel, sealed, ticket)
}
