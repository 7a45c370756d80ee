package server

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
	"argosy.example/argosy/internal/store"
)

const (
	keyVariable         = "ARGOSY_ENCRYPTION_KEY"
	previousKeyVariable = "ARGOSY_PREVIOUS_ENCRYPTION_KEY"
	keyFileName         = "encryption.key"
	// retiredKeyPrefix and its id name the file of a key that has been replaced.
	retiredKeyPrefix = keyFileName + ".retired-"
)

func (o *Options) keyFile() string { return filepath.Join(o.DataDir, keyFileName) }

// Store says where the data is, with the keys that are at hand. It writes no file.
func (o *Options) Store() (where store.Options, err error) {
	where = store.Options{Dir: o.DataDir, DatabaseURL: o.DatabaseURL, MakeKey: o.makeKey}
	if digits := o.getenv(keyVariable); digits != "" {
		where.Key, err = parseKey(keyVariable, digits)
	} else {
		where.Key, where.PreviousKeys, err = o.readKeyFiles()
	}
	if digits := o.getenv(previousKeyVariable); digits != "" && err == nil {
		var previous []byte
		previous, err = parseKey(previousKeyVariable, digits)
		where.PreviousKeys = append(where.PreviousKeys, previous)
	}
	return where, err
}

func (o *Options) readKeyFiles() (key []byte, retired [][]byte, err error) {
	key, err = readKey(o.keyFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	entries, err := os.ReadDir(o.DataDir)
	for _, entry := range entries {
		if err == nil && strings.HasPrefix(entry.Name(), retiredKeyPrefix) {
			var previous []byte
			previous, err = readKey(filepath.Join(o.DataDir, entry.Name()))
			retired = append(retired, previous)
		}
	}
	return key, retired, err
}

func readKey(path string) ([]byte, error) {
	data, err := text.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parseKey(path, text.Token(string(data)))
}

func parseKey(source, digits string) ([]byte, error) {
	key, err := hex.DecodeString(digits)
	if err != nil || len(key) != store.KeySize {
		return nil, fleet.Errorf(fleet.Invalid, "%s must hold 64 hex digits. Make a key with: openssl rand -hex 32", source)
	}
	return key, nil
}

func newKey() []byte {
	key := make([]byte, store.KeySize)
	_, _ = rand.Read(key) // it never fails
	return key
}

func (o *Options) makeKey() ([]byte, error) {
	digits, err := storedSecret(o.keyFile(), keyVariable, hex.EncodeToString(newKey()))
	if err != nil {
		return nil, err
	}
	if o.DatabaseURL != "" {
		slog.Warn("Made an encryption key. Keep the file, and give every other replica its contents as "+keyVariable+".", "file", o.keyFile())
	}
	return parseKey(o.keyFile(), digits)
}

// Rotation is the outcome of a change of keys.
type Rotation struct {
	KeyID   string `json:"keyId"`
	Secrets int    `json:"secrets"`
	// RetiredKeyFile holds the key that earlier backups need.
	RetiredKeyFile string `json:"retiredKeyFile,omitzero"`
}

// RotateKey moves every secret to the key of the environment, or else to a new key file.
func (o *Options) RotateKey(ctx context.Context) (done Rotation, err error) {
	ownKey := o.getenv(keyVariable) == ""
	if !ownKey && o.getenv(previousKeyVariable) == "" {
		return done, fleet.Errorf(fleet.Invalid,
			"The key comes from %s. Set that to a new key (openssl rand -hex 32), and %s to the present one.", keyVariable, previousKeyVariable)
	}
	if ownKey {
		err = o.withStore(ctx, func(s *store.Store, key []byte) (err error) {
			done.RetiredKeyFile, err = o.replaceKeyFile(ctx, s, key)
			return err
		})
	}
	if err != nil {
		return done, err
	}
	err = o.withStore(ctx, func(s *store.Store, key []byte) (err error) {
		done.KeyID = store.KeyID(key)
		done.Secrets, err = s.Reseal(ctx)
		return err
	})
	return done, err
}

// replaceKeyFile saves the old key first. A start reads both, so a crash at any point loses nothing.
func (o *Options) replaceKeyFile(ctx context.Context, s *store.Store, old []byte) (string, error) {
	if replicas, err := s.Replicas(ctx); err != nil {
		return "", err
	} else if len(replicas) > 0 {
		return "", fleet.Errorf(fleet.Conflict, "A server is using this database. Stop it first, or rotate with %s while it runs.",
			previousKeyVariable)
	}
	if _, err := s.KeyState(ctx); err != nil {
		return "", err
	}
	retired := filepath.Join(o.DataDir, retiredKeyPrefix+store.KeyID(old))
	if err := createSecretFile(retired, hex.EncodeToString(old)); err != nil {
		return "", err
	}
	return retired, writeSecretFile(o.keyFile(), hex.EncodeToString(newKey()), os.Rename)
}

// withStore opens data that exists, in this version's format.
func (o *Options) withStore(ctx context.Context, work func(s *store.Store, key []byte) error) error {
	where, err := o.Store()
	if err != nil {
		return err
	}
	s, err := store.Visit(ctx, where)
	if err != nil {
		return err
	}
	_ = s.Close()
	if s, err = store.Open(ctx, where); err != nil {
		return err
	}
	defer s.Close()
	if err := s.ForgetSilent(ctx); err != nil {
		return err
	}
	return work(s, where.Key)
}
