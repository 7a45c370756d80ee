package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/loop"
)

// sealedColumn is a place for secrets, with the label that each row's was sealed under.
type sealedColumn struct {
	table, key, name string
	label            func(key string) string
	// holdsOne picks the rows with a secret.
	holdsOne string
}

var sealedColumns = []sealedColumn{
	{"settings", "name", "value", func(name string) string { return name }, `name <> '` + keyIDSetting + `'`},
	{"instances", "name", "credentials", credentialsLabel, `TRUE`},
	{"clusters", "name", "kubeconfig", kubeconfigLabel, `length(kubeconfig) > 0`},
	{"alert_rules", "name", "sealed", ruleLabel, `TRUE`},
	{"deliveries", "id", "sealed", func(string) string { return payloadLabel }, `length(sealed) > 1`},
}

// outdatedSecret is one that a previous key opens.
type outdatedSecret struct {
	column        sealedColumn
	row           any
	sealed, fresh []byte
}

func (s *Store) outdatedSecrets(ctx context.Context, db querier) (outdated []outdatedSecret, err error) {
	for _, c := range sealedColumns {
		err := eachRow(ctx, db, `SELECT `+c.key+`, `+c.name+` FROM `+c.table+` WHERE `+c.holdsOne, nil, func(rows *sql.Rows) error {
			secret := outdatedSecret{column: c}
			if err := rows.Scan(&secret.row, &secret.sealed); err != nil {
				return err
			}
			label := c.label(fmt.Sprint(secret.row))
			switch plain, key := s.secrets.unseal(label, secret.sealed); {
			case key < 0:
				return fleet.Errorf(fleet.Conflict, "No key at hand opens the secret of %v in %s. Nothing was changed. Give the key that it was written with as ARGOSY_PREVIOUS_ENCRYPTION_KEY, or remove it.", secret.row, c.table)
			case key > 0:
				secret.fresh = s.secrets.keys[0].Seal(nil, nil, plain, []byte(label))
				outdated = append(outdated, secret)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return outdated, nil
}

// KeyState tells how far a change of keys has come.
type KeyState struct {
	ID          string
	HasPrevious bool
	// Outdated counts the secrets that still need a previous key.
	Outdated int
}

// KeyState tries every secret, and fails for one that no key opens.
func (s *Store) KeyState(ctx context.Context) (KeyState, error) {
	outdated, err := s.outdatedSecrets(ctx, s.reader)
	return KeyState{ID: s.secrets.id, HasPrevious: len(s.secrets.keys) > 1, Outdated: len(outdated)}, err
}

// ErrKeyNotShared holds a rotation back while some replica could not read its outcome.
var ErrKeyNotShared = fleet.Errorf(fleet.Conflict, "A replica still runs with another ARGOSY_ENCRYPTION_KEY. Restart each with the new key, and the old one as ARGOSY_PREVIOUS_ENCRYPTION_KEY.")

// Reseal encrypts every secret with the key, in one transaction, and tells how many needed it.
func (s *Store) Reseal(ctx context.Context) (int, error) {
	outdated, err := s.outdatedSecrets(ctx, s.reader)
	if err != nil || len(outdated) == 0 {
		return 0, err
	}
	// As a change of topology, it has every replica's index read its secrets again.
	err = s.writeFleet(ctx, andTopology, func(tx *sql.Tx, _ int64) error {
		if others, err := column[string](ctx, tx, `SELECT id FROM replicas WHERE key_id <> $1`, s.secrets.id); err != nil {
			return err
		} else if len(others) > 0 {
			return ErrKeyNotShared
		}
		for _, secret := range outdated {
			c := secret.column
			// A secret that was replaced meanwhile stays, for the next pass.
			err := execIn(ctx, tx, `UPDATE `+c.table+` SET `+c.name+` = $1 WHERE `+c.key+` = $2 AND `+c.name+` = $3`, secret.fresh,
				secret.row, secret.sealed)
			if err != nil {
				return err
			}
		}
		return execIn(ctx, tx, `INSERT INTO settings (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value`,
			keyIDSetting, []byte(s.secrets.id))
	})
	if err != nil {
		return 0, err
	}
	return len(outdated), s.followKey(ctx)
}

// WatchKey moves the secrets from previous keys to the key, once every replica holds that. It keeps
// checking, since a replica writes with the old key until it has seen the change. Every replica runs it.
func (s *Store) WatchKey(ctx context.Context) {
	const soon, seldom = 500 * time.Millisecond, time.Minute
	var lastFailure string
	backoff := loop.NewBackoff(soon, seldom)
	for len(s.secrets.keys) > 1 {
		err, count := s.followKey(ctx), 0
		if err == nil {
			count, err = s.Reseal(ctx)
		}
		switch {
		case ctx.Err() != nil:
		case count > 0:
			backoff.Reset()
			slog.Info("Encrypted the secrets with the new key", "key", s.secrets.id, "secrets", count)
		case err != nil && err.Error() != lastFailure:
			lastFailure = err.Error()
			slog.Warn("The previous encryption key is still needed", "reason", err)
		}
		if errors.Is(err, ErrKeyNotShared) {
			backoff.Reset()
		}
		if !backoff.Wait(ctx) {
			return
		}
	}
}
