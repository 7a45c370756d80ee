// Package auth tells who a caller is, from a bearer token or a browser session.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"strings"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
)

// How long passes last.
const (
	SessionLife = 12 * time.Hour
	LinkLife    = time.Hour
)

// AdminName is the name of whoever holds the admin token.
const AdminName = "admin"

// Identity is a caller, and the credential that their sessions hang on.
type Identity struct {
	fleet.Caller
	// Holder names the credential. When that is replaced or revoked, its sessions end.
	Holder string
}

// Authenticator is safe for concurrent use. It keeps only the hashes of secrets.
type Authenticator struct {
	store     *store.Store
	adminHash string
}

// New makes an authenticator.
func New(s *store.Store, adminToken string) *Authenticator {
	return &Authenticator{store: s, adminHash: Hash(adminToken)}
}

// NewSecret makes a token or a pass.
func NewSecret() string { return rand.Text() + rand.Text() }

// Hash is the form in which a secret is stored.
func Hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// adminHolder changes with the admin token, and tells too little of it to help a guess.
func (a *Authenticator) adminHolder() string { return "admin/" + a.adminHash[:8] }

// Bearer identifies the holder of a token.
func (a *Authenticator) Bearer(ctx context.Context, token string) (Identity, error) {
	if subtle.ConstantTimeCompare([]byte(Hash(token)), []byte(a.adminHash)) == 1 {
		return a.Admin(), nil
	}
	return a.identifyToken(ctx, Hash(token), "Argosy does not know this token. Check ARGOSY_TOKEN, or run 'argosy login' again.")
}

// Admin is the holder of the admin token.
func (a *Authenticator) Admin() Identity {
	return Identity{Caller: fleet.Admin(AdminName), Holder: a.adminHolder()}
}

// Session identifies a browser.
func (a *Authenticator) Session(ctx context.Context, secret string) (Identity, error) {
	holder, err := a.store.PassHolder(ctx, store.Session, Hash(secret))
	if err != nil {
		return Identity{}, err
	}
	return a.identify(ctx, holder, "The session has ended. Sign in again.")
}

func (a *Authenticator) identify(ctx context.Context, holder, otherwise string) (Identity, error) {
	if holder == a.adminHolder() {
		return a.Admin(), nil
	}
	if hash, isToken := strings.CutPrefix(holder, tokenHolder); isToken {
		return a.identifyToken(ctx, hash, otherwise)
	}
	return Identity{}, fleet.Errorf(fleet.Unauthenticated, "%s", otherwise)
}

func (a *Authenticator) issue(ctx context.Context, kind store.PassKind, who Identity, life time.Duration) (string, error) {
	secret := NewSecret()
	return secret, a.store.AddPass(ctx, kind, Hash(secret), who.Holder, time.Now().Add(life))
}

// StartSession returns the secret for a browser's cookie.
func (a *Authenticator) StartSession(ctx context.Context, who Identity) (string, error) {
	return a.issue(ctx, store.Session, who, SessionLife)
}

// EndSession signs a browser out.
func (a *Authenticator) EndSession(ctx context.Context, secret string) error {
	_, err := a.store.TakePass(ctx, store.Session, Hash(secret))
	return err
}

// NewLink returns the path of a sign-in link that works once.
func (a *Authenticator) NewLink(ctx context.Context, who Identity) (string, error) {
	code, err := a.issue(ctx, store.SignInLink, who, LinkLife)
	return "/sign-in?code=" + code, err
}

// RedeemLink uses up a link's code.
func (a *Authenticator) RedeemLink(ctx context.Context, code string) (Identity, error) {
	holder, err := a.store.TakePass(ctx, store.SignInLink, Hash(code))
	if err != nil {
		return Identity{}, err
	}
	return a.identify(ctx, holder, "This sign-in link has been used or has expired. 'argosy console' prints a new one.")
}
