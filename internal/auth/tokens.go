package auth

import (
	"context"
	"strings"
	"time"

	"argosy.example/argosy/internal/fleet"
)

const tokenHolder = "token/"

// CreateToken stores a token, and returns its secret, which cannot be had again.
func (a *Authenticator) CreateToken(ctx context.Context, token *fleet.APIToken) (string, error) {
	token.Name, token.CreatedAt, token.LastUsedAt = strings.TrimSpace(token.Name), time.Now().UTC(), time.Time{}
	if err := fleet.CheckName("a token", token.Name); err != nil {
		return "", err
	}
	for i, kind := range token.Limit.Types {
		if token.Limit.Types[i] = strings.ToUpper(strings.TrimSpace(kind)); token.Limit.Types[i] != fleet.TypeProduction && token.Limit.Types[i] != fleet.TypeStaging {
			return "", fleet.Errorf(fleet.Invalid, "%q is no type of environment. Use production or staging.", kind)
		}
	}
	switch {
	case fleet.ContainsFold([]string{AdminName, fleet.AutoSyncActor}, token.Name):
		return "", fleet.Errorf(fleet.Invalid, "The name %q already stands for someone in the history. Choose another.", token.Name)
	case !token.ExpiresAt.IsZero() && token.ExpiresAt.Before(token.CreatedAt):
		return "", fleet.Errorf(fleet.Invalid, "A token must expire in the future.")
	case (token.Role == "admin" || token.Role == "reporter") && !token.Limit.IsZero():
		return "", fleet.Errorf(fleet.Invalid, "The role %s concerns the whole installation, so it takes no limit. Use operator or viewer.", token.Role)
	}
	secret := "argosy_" + NewSecret()
	return secret, a.store.AddToken(ctx, token, Hash(secret))
}

// identifyToken reads the store each time, so that a revoked token stops working at once on every replica.
func (a *Authenticator) identifyToken(ctx context.Context, hash, otherwise string) (Identity, error) {
	token, err := a.store.TokenByHash(ctx, hash)
	now := time.Now()
	switch {
	case err != nil:
		return Identity{}, err
	case token == nil:
		return Identity{}, fleet.Errorf(fleet.Unauthenticated, "%s", otherwise)
	case !token.ExpiresAt.IsZero() && token.ExpiresAt.Before(now):
		return Identity{}, fleet.Errorf(fleet.Unauthenticated, "The token %s has expired. Ask an admin of Argosy for a new one.", token.Name)
	case now.Sub(token.LastUsedAt) > time.Minute:
		_ = a.store.NoteTokenUse(ctx, hash, now) // a full disk must not lock readers out
	}
	return Identity{Caller: token.Caller(), Holder: tokenHolder + hash}, nil
}
