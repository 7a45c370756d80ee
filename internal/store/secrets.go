package store

import (
	"context"
	"crypto/aes"
	"crypto/cipher"

	"argosy.example/argosy/internal/fleet"
)

// KeySize is the length of the encryption key in bytes.
const KeySize = 32

// sealer encrypts with AES-256-GCM. The label ties a secret to its row, so that one cannot be
// moved to another.
type sealer struct{ aead cipher.AEAD }

func newSealer(key []byte) (*sealer, error) {
	if len(key) != KeySize {
		return nil, fleet.Errorf(fleet.Invalid, "The encryption key must be 64 hex digits. Make one with: openssl rand -hex 32")
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &sealer{aead}, err
}

func (s *sealer) seal(label string, secret any) []byte {
	return s.aead.Seal(nil, nil, []byte(encode(secret)), []byte(label))
}

func (s *sealer) open(label string, sealed []byte, secret any) error {
	plain, err := s.aead.Open(nil, nil, sealed, []byte(label))
	if err != nil {
		return fleet.Errorf(fleet.Conflict, "The encryption key is not the one that this database was written with. Nothing was changed. Set ARGOSY_ENCRYPTION_KEY to the right key, or put the key file back.")
	}
	return decode(plain, secret)
}

const keyCheck = "key-check"

// checkKey refuses a wrong key at the start, before anything is written with it.
func (s *Store) checkKey(ctx context.Context) error {
	if err := s.exec(ctx, `INSERT INTO settings (name, value) VALUES ($1, $2) ON CONFLICT DO NOTHING`, keyCheck, s.secrets.seal(keyCheck, true)); err != nil {
		return err
	}
	var sealed []byte
	if err := s.reader.QueryRowContext(ctx, `SELECT value FROM settings WHERE name = $1`, keyCheck).Scan(&sealed); err != nil {
		return err
	}
	return s.secrets.open(keyCheck, sealed, new(bool))
}
