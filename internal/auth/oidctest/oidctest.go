// Package oidctest is an identity provider for tests: Zitadel's OpenID library, with a form to sign in.
package oidctest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/zitadel/oidc/v3/example/server/storage"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"
)

// The provider's one client.
const (
	ClientID     = "argosy"
	ClientSecret = "the-client-secret"
)

// Provider lets anyone sign in as NAME@example.com, with the groups that they type. A name that
// starts with "unverified-" has that address, less the prefix, unverified.
type Provider struct {
	http.Handler
	*storage.Storage

	// OfferGroupsInVain lists the scope groups and then refuses it, as Keycloak does for a client that lacks it.
	OfferGroupsInVain, FailUserInfo atomic.Bool

	mu        sync.Mutex
	groups    map[string][]string
	redirects []string
}

// New makes the provider that will be served at issuer.
func New(issuer string) (*Provider, error) {
	p := &Provider{groups: map[string][]string{}}
	p.Storage = storage.NewStorageWithClients(users{}, map[string]*storage.Client{ClientID: storage.WebClient(ClientID, ClientSecret)})
	config := &op.Config{CryptoKey: sha256.Sum256([]byte(issuer)), CodeMethodS256: true}
	provider, err := op.NewProvider(config, p, op.StaticIssuer(issuer), op.WithAllowInsecure())
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("/", p.withQuirks(provider))
	mux.HandleFunc("POST /redirects", func(_ http.ResponseWriter, r *http.Request) { p.AllowRedirect(r.URL.Query().Get("url")) })
	mux.HandleFunc("GET /login/username", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<!doctype html><title>Provider</title><form method="post"><input type="hidden" name="authRequestID" value="%s">
<label>User <input name="user"></label><label>Groups <input name="groups"></label><button>Continue</button></form>`, html.EscapeString(r.URL.Query().Get("authRequestID")))
	})
	mux.HandleFunc("POST /login/username", func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, 1<<20)
		id, user := r.FormValue("authRequestID"), r.FormValue("user")
		if err := p.CheckUsernamePassword(user, "", id); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.groups[user] = strings.Fields(r.FormValue("groups"))
		http.Redirect(w, r, op.AuthCallbackURL(provider)(op.ContextWithIssuer(r.Context(), issuer), id), http.StatusSeeOther)
	})
	p.Handler = mux
	return p, nil
}

func (p *Provider) withQuirks(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch query := r.URL.Query(); {
		case p.FailUserInfo.Load() && r.URL.Path == "/userinfo":
			w.WriteHeader(http.StatusServiceUnavailable)
		case p.OfferGroupsInVain.Load() && r.URL.Path == oidc.DiscoveryEndpoint:
			recorded := httptest.NewRecorder()
			next.ServeHTTP(recorded, r)
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, strings.Replace(recorded.Body.String(), `"scopes_supported":[`, `"scopes_supported":["groups",`, 1))
		case p.OfferGroupsInVain.Load() && strings.Contains(query.Get("scope"), "groups"):
			http.Redirect(w, r, query.Get("redirect_uri")+"?error=invalid_scope&state="+url.QueryEscape(query.Get("state")), http.StatusFound)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// AllowRedirect registers a redirect URL, as POST /redirects?url=URL does.
func (p *Provider) AllowRedirect(url string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.redirects = append(p.redirects, url)
}

// GetClientByClientID gives the client with the redirect URLs so far.
func (p *Provider) GetClientByClientID(ctx context.Context, id string) (op.Client, error) {
	if _, err := p.Storage.GetClientByClientID(ctx, id); err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return storage.WebClient(ClientID, ClientSecret, p.redirects...), nil
}

// CreateAuthRequest insists on PKCE and a nonce, which the library leaves to the client.
func (p *Provider) CreateAuthRequest(ctx context.Context, request *oidc.AuthRequest, user string) (op.AuthRequest, error) {
	if request.CodeChallengeMethod != oidc.CodeChallengeMethodS256 || request.Nonce == "" {
		return nil, oidc.ErrInvalidRequest().WithDescription("PKCE and a nonce are required")
	}
	return p.Storage.CreateAuthRequest(ctx, request, user)
}

// SetUserinfoFromRequest puts the groups in the ID token, twice. The address is in the user info only.
func (p *Provider) SetUserinfoFromRequest(ctx context.Context, info *oidc.UserInfo, request op.IDTokenRequest, scopes []string) error {
	p.mu.Lock()
	groups := p.groups[request.GetSubject()]
	p.mu.Unlock()
	info.AppendClaims("groups", groups)
	info.AppendClaims("realm", map[string]any{"roles": groups})
	return p.Storage.SetUserinfoFromRequest(ctx, info, request, scopes)
}

// SetUserinfoFromToken spells out that an address is unverified, which the library would omit.
func (p *Provider) SetUserinfoFromToken(ctx context.Context, info *oidc.UserInfo, tokenID, subject, origin string) error {
	if strings.HasPrefix(subject, unverified) {
		info.AppendClaims("email_verified", false)
	}
	return p.Storage.SetUserinfoFromToken(ctx, info, tokenID, subject, origin)
}

const unverified = "unverified-"

type users struct{}

func (u users) GetUserByUsername(name string) *storage.User { return u.GetUserByID(name) }
func (users) ExampleClientID() string                       { return "service" }

func (users) GetUserByID(name string) *storage.User {
	local, isUnverified := strings.CutPrefix(name, unverified)
	return &storage.User{ID: name, Username: name, FirstName: "Test", LastName: "User", Email: local + "@example.com", EmailVerified: !isUnverified}
}
