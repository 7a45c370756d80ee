package server

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"argosy.example/argosy/internal/lib/text"
)

// certificateLife is how long the files' contents are trusted to be unchanged.
const certificateLife = time.Second

// certificate is a pair of files that may be replaced while the server runs.
type certificate struct {
	certFile, keyFile string

	mu          sync.Mutex
	pair        *tls.Certificate
	source      []byte
	readAt      time.Time
	lastFailure string
}

// loadCertificate gives nil when no files are named.
func loadCertificate(certFile, keyFile string) (*certificate, error) {
	if certFile == "" && keyFile == "" {
		return nil, nil
	}
	c := &certificate{certFile: certFile, keyFile: keyFile}
	return c, c.read()
}

func (c *certificate) read() error {
	c.readAt = time.Now()
	chain, chainErr := text.ReadFile(c.certFile)
	key, keyErr := text.ReadFile(c.keyFile)
	if err := errors.Join(chainErr, keyErr); err != nil {
		return fmt.Errorf("cannot read the TLS certificate: %w", err)
	}
	source := slices.Concat(chain, key)
	if c.pair != nil && bytes.Equal(source, c.source) {
		return nil
	}
	pair, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return fmt.Errorf("%s and %s must be a PEM certificate and its unencrypted key: %w", c.certFile, c.keyFile, err)
	}
	if c.pair != nil {
		slog.Info("Serving a new TLS certificate", "file", c.certFile)
	}
	c.pair, c.source, c.lastFailure = &pair, source, ""
	return nil
}

// current keeps the last good pair while the files are missing or half replaced.
func (c *certificate) current() *tls.Certificate {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.readAt) > certificateLife {
		if err := c.read(); err != nil && err.Error() != c.lastFailure {
			c.lastFailure = err.Error()
			slog.Warn("Keeping the last TLS certificate", "error", err)
		}
	}
	return c.pair
}
