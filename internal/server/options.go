package server

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"argosy.example/argosy/internal/auth"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/retain"
	"argosy.example/argosy/internal/store"
	"argosy.example/argosy/internal/text"
)

// Options are the flags of `argosy serve`.
type Options struct {
	Listen      string
	DataDir     string
	DatabaseURL string
	ConfigFile  string
	Demo        bool
	// RunRetention is how long runs are kept; 0 is for good.
	RunRetention time.Duration
	Logs         retain.Options
	Access       AccessOptions
	// EventRetention and CollectInterval have defaults for 0.
	EventRetention, CollectInterval time.Duration
	PublicURL                       string
	LookupEnv                       func(string) (string, bool)
}

func (o *Options) getenv(name string) string {
	value, _ := o.LookupEnv(name)
	return strings.TrimSpace(value)
}

// AdminTokenFile is where a server with no ARGOSY_ADMIN_TOKEN keeps the token that it made.
func AdminTokenFile(dataDir string) string { return filepath.Join(dataDir, "admin.token") }

// adminToken also reports whether the token is the server's own.
func (o *Options) adminToken() (token string, made bool, err error) {
	if token := o.getenv("ARGOSY_ADMIN_TOKEN"); token != "" {
		return token, false, nil
	}
	token, err = keptSecret(AdminTokenFile(o.DataDir), "argosy_"+auth.NewSecret())
	return token, true, err
}

func (o *Options) encryptionKey() ([]byte, error) {
	source, digits := "ARGOSY_ENCRYPTION_KEY", o.getenv("ARGOSY_ENCRYPTION_KEY")
	if digits == "" {
		source = filepath.Join(o.DataDir, "encryption.key")
		var err error
		if digits, err = keptSecret(source, hex.EncodeToString(newKey())); err != nil {
			return nil, err
		}
	}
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

// keptSecret reads a secret from its file, which it first makes with the fresh value if need be.
func keptSecret(path, fresh string) (string, error) {
	data, err := text.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := createSecretFile(path, fresh); err != nil {
			return "", fmt.Errorf("cannot write to the data directory: %w; choose another with --data-dir", err)
		}
		data, err = text.ReadFile(path)
	}
	if err == nil && text.Token(string(data)) == "" {
		return "", fmt.Errorf("%s is empty; put its secret back, or delete it to have a new one made", path)
	}
	return text.Token(string(data)), err
}

// createSecretFile makes the file appear whole or not at all, and never replaces one.
func createSecretFile(path, secret string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".secret")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(secret + "\n")
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		return os.Rename(draft.Name(), path) // some volumes have no hard links
	}
	return nil
}
