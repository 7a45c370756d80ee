// Package auth tells who a caller is, from a bearer token or a session, and what they may do.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
)

// AdminName is the name of whoever holds the admin token.
const AdminName = "admin"

// Identity is a caller, and the credential that their sessions hang on.
type Identity struct {
	fleet.Caller
	// Holder names the credential. When that is replaced or revoked, its sessions end.
	Holder string
	// Person is set for someone whom the identity provider vouches for.
	Person *fleet.Person
	// SessionID is set when the caller came by a session, and Until when their credential ends. No session that it starts outlives it.
	SessionID string
	Until     time.Time
	// From and Client are noted with a session that they start.
	From, Client string
}

// Authenticator identifies callers, and manages their tokens, sessions and grants. It keeps only the
// hashes of secrets, and is safe for concurrent use.
type Authenticator struct {
	// SessionLife and Provider are set before its first use. Without a provider, only tokens sign in.
	SessionLife time.Duration
	Provider    *Provider
	// Throttle counts failed sign-ins.
	Throttle Throttle

	store     *store.Store
	adminHash string
	grants    atomic.Pointer[grantSet]
	noting    sync.Map // the hashes of tokens whose use is being written
}

// New makes an authenticator.
func New(s *store.Store, adminToken string) *Authenticator {
	return &Authenticator{store: s, adminHash: Hash(adminToken), SessionLife: DefaultSessionLife}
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

// Bearer identifies the holder of a token, or of the command line's session.
func (a *Authenticator) Bearer(ctx context.Context, token string) (Identity, error) {
	if subtle.ConstantTimeCompare([]byte(Hash(token)), []byte(a.adminHash)) == 1 {
		return a.Admin(), nil
	}
	if secret, isSession := strings.CutPrefix(token, SessionTokenPrefix); isSession {
		return a.session(ctx, secret, "The session has ended. Run 'argosy login' again.")
	}
	return a.identifyToken(ctx, Hash(token), "Argosy does not know this token. Check ARGOSY_TOKEN, or run 'argosy login' again.")
}

// Admin is the holder of the admin token.
func (a *Authenticator) Admin() Identity {
	return Identity{Caller: fleet.Admin(AdminName), Holder: a.adminHolder()}
}

func (a *Authenticator) identify(ctx context.Context, holder, otherwise string) (Identity, error) {
	if holder == a.adminHolder() {
		return a.Admin(), nil
	}
	if hash, isToken := strings.CutPrefix(holder, tokenHolder); isToken {
		return a.identifyToken(ctx, hash, otherwise)
	}
	if a.Provider != nil && strings.HasPrefix(holder, a.Provider.holders()) {
		return a.identifyPerson(ctx, holder, otherwise)
	}
	return Identity{}, fleet.Errorf(fleet.Unauthenticated, "%s", otherwise)
}
