package server

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"argosy.example/argosy/internal/auth"
	"argosy.example/argosy/internal/lib/text"
	"argosy.example/argosy/internal/store"
)

// AdminTokenFile is where a server with no ARGOSY_ADMIN_TOKEN keeps the token that it made.
func AdminTokenFile(dataDir string) string { return filepath.Join(dataDir, "admin.token") }

// adminToken also reports whether the token is the server's own.
func (o *Options) adminToken() (token string, made bool, err error) {
	if token := o.getenv("ARGOSY_ADMIN_TOKEN"); token != "" {
		return token, false, nil
	}
	token, err = storedSecret(AdminTokenFile(o.DataDir), "ARGOSY_ADMIN_TOKEN", "argosy_"+auth.NewSecret())
	if err == nil && o.DatabaseURL != "" {
		slog.Warn("This replica has an admin token of its own, which others do not take. Give them all the same ARGOSY_ADMIN_TOKEN.")
	}
	return token, true, err
}

// storedSecret reads a secret from its file, which it first makes with the fresh value if need be.
func storedSecret(path, variable, fresh string) (string, error) {
	data, err := text.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := createSecretFile(path, fresh); err != nil {
			return "", fmt.Errorf("cannot write to the data directory: %w; choose another with --data-dir, or set %s", err, variable)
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
	return writeSecretFile(path, secret, func(draft, path string) error {
		if err := os.Link(draft, path); err != nil && !errors.Is(err, fs.ErrExist) {
			return os.Rename(draft, path) // some volumes have no hard links
		}
		return nil
	})
}

func writeSecretFile(path, secret string, place func(draft, path string) error) error {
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
	if err := place(draft.Name(), path); err != nil {
		return err
	}
	store.SyncDir(filepath.Dir(path))
	return nil
}
