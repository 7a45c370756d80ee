package store

import (
	"cmp"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/hex"
	"sync/atomic"

	"argosy.example/argosy/internal/fleet"
)

// KeySize is the length of the encryption key in bytes.
const KeySize = 32

// Two settings: a value that only the database's key opens, and that key's id.
const (
	keyCheck     = "key-check"
	keyIDSetting = "key-id"
)

// KeyID names a key without giving it away.
func KeyID(key []byte) string {
	sum := sha256.Sum256(append([]byte("argosy key id "), key...))
	return hex.EncodeToString(sum[:4])
}

// sealer encrypts with AES-256-GCM. The label ties a secret to its row, so that one cannot be
// moved to another. A column that holds its output must be in sealedColumns.
type sealer struct {
	id   string        // of the first key
	keys []cipher.AEAD // the key, then the previous ones
	// active is the database's key. It is a previous one until every replica holds the first.
	active atomic.Int64
}

func newSealer(options Options) (*sealer, error) {
	s := &sealer{id: KeyID(options.Key)}
	for _, key := range append([][]byte{options.Key}, options.PreviousKeys...) {
		if len(key) != KeySize {
			return nil, fleet.Errorf(fleet.Invalid, "The encryption key must be 64 hex digits. Make one with: openssl rand -hex 32")
		}
		block, err := aes.NewCipher(key)
		if err != nil {
			return nil, err
		}
		aead, err := cipher.NewGCMWithRandomNonce(block)
		if err != nil {
			return nil, err
		}
		s.keys = append(s.keys, aead)
	}
	return s, nil
}

func (s *sealer) seal(label string, secret any) []byte {
	return s.keys[s.active.Load()].Seal(nil, nil, []byte(encode(secret)), []byte(label))
}

// unseal also tells which key opened the value, or -1.
func (s *sealer) unseal(label string, sealed []byte) ([]byte, int) {
	for n, key := range s.keys {
		if plain, err := key.Open(nil, nil, sealed, []byte(label)); err == nil {
			return plain, n
		}
	}
	return nil, -1
}

func (s *sealer) open(label string, sealed []byte, secret any) error {
	plain, key := s.unseal(label, sealed)
	if key < 0 {
		return fleet.Errorf(fleet.Conflict,
			"A secret was written with another encryption key. Nothing was changed. Give that key as ARGOSY_PREVIOUS_ENCRYPTION_KEY.")
	}
	return decode(plain, secret)
}

// adopt makes the key that opens a database's check the one to write with.
func (s *sealer) adopt(check []byte) bool {
	_, key := s.unseal(keyCheck, check)
	if key >= 0 {
		s.active.Store(int64(key))
	}
	return key >= 0
}

const keyRemedy = "Nothing was changed. Set ARGOSY_ENCRYPTION_KEY to that key, the same on every replica; a server that made its own keeps it in encryption.key in its data directory."

// unlock refuses a wrong key before anything is written.
func (c contents) unlock(options Options) (*sealer, error) {
	id := cmp.Or(c.keyID, "unknown")
	if options.Key == nil && c.keyCheck != nil {
		return nil, fleet.Errorf(fleet.Conflict, "The data was written with an encryption key (id %s), and none is given. %s", id, keyRemedy)
	}
	s, err := newSealer(options)
	if err == nil && c.keyCheck != nil && !s.adopt(c.keyCheck) {
		return nil, fleet.Errorf(fleet.Conflict, "The encryption key (id %s) is not the one that the data was written with (id %s). %s To change keys, give the old one as ARGOSY_PREVIOUS_ENCRYPTION_KEY.", s.id, id, keyRemedy)
	}
	return s, err
}

// claimKey gives a new database its key. Of two replicas that start with different ones, one is refused.
func (s *Store) claimKey(ctx context.Context) error {
	const add = `INSERT INTO settings (name, value) VALUES ($1, $2) ON CONFLICT DO NOTHING`
	if err := s.exec(ctx, add, keyCheck, s.secrets.seal(keyCheck, true)); err != nil {
		return err
	}
	if err := s.followKey(ctx); err != nil || s.secrets.active.Load() != 0 {
		return err
	}
	return s.exec(ctx, add, keyIDSetting, []byte(s.secrets.id))
}

// followKey learns which key the database has now.
func (s *Store) followKey(ctx context.Context) error {
	check, err := setting(ctx, s.reader, keyCheck)
	if err == nil && !s.secrets.adopt(check) {
		return fleet.Errorf(fleet.Conflict, "The encryption key (id %s) is not the one that the database has now. %s", s.secrets.id, keyRemedy)
	}
	return err
}
