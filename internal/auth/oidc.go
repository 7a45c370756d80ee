package auth

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
	"golang.org/x/sync/singleflight"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
)

// OIDC are the settings of an OpenID Connect provider.
type OIDC struct {
	Issuer, ClientID, ClientSecret string
	// Title names the provider on the sign-in page.
	Title string
	// Scopes, when empty, are profile, email, and groups if the provider offers it.
	Scopes                     []string
	GroupsClaim, UsernameClaim string
	// CA is PEM text, trusted beside the system's roots.
	CA string
}

// Provider signs people in by the code flow. It keeps nothing of a sign-in that is under way: state,
// nonce and PKCE verifier all derive from one secret in the browser's cookie, so any replica can finish it.
type Provider struct {
	settings    OIDC
	redirectURL string
	client      *http.Client
	discovering singleflight.Group
	discovered  atomic.Pointer[discovery]
}

type discovery struct {
	*oidc.Provider
	oauth oauth2.Config
	at    time.Time
}

const rediscoverAfter = time.Hour

// NewProvider checks the settings. The issuer is first asked when someone signs in.
func NewProvider(settings OIDC, redirectURL string) (*Provider, error) {
	issuer, err := url.Parse(settings.Issuer)
	switch {
	case err != nil || issuer.Host == "" || issuer.User != nil || (issuer.Scheme != "https" && (issuer.Scheme != "http" || !isLoopback(issuer.Hostname()))):
		return nil, errors.New("the OIDC issuer must be an https:// address, as in https://login.example.com; set issuer in [oidc], or ARGOSY_OIDC_ISSUER")
	case settings.ClientID == "":
		return nil, errors.New("OIDC needs a client id; set client_id in [oidc], or ARGOSY_OIDC_CLIENT_ID")
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	if settings.CA != "" {
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		if !roots.AppendCertsFromPEM([]byte(settings.CA)) {
			return nil, errors.New("the OIDC CA file holds no certificate in PEM form")
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	}
	settings.GroupsClaim, settings.UsernameClaim = cmp.Or(settings.GroupsClaim, "groups"), cmp.Or(settings.UsernameClaim, "email")
	settings.Title = cmp.Or(settings.Title, "single sign-on")
	return &Provider{settings: settings, redirectURL: redirectURL, client: &http.Client{Transport: transport, Timeout: 10 * time.Second}}, nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || (err == nil && address.IsLoopback())
}

// Title names the provider.
func (p *Provider) Title() string { return p.settings.Title }

// holders starts the holder of each of its people, so that their sessions end when the issuer is replaced.
func (p *Provider) holders() string {
	return personHolder + Hash(strings.TrimRight(p.settings.Issuer, "/"))[:12] + "/"
}

func (p *Provider) discover(ctx context.Context) (*discovery, error) {
	if known := p.discovered.Load(); known != nil && time.Since(known.at) < rediscoverAfter {
		return known, nil
	}
	_, err, _ := p.discovering.Do("", func() (any, error) {
		ctx := oidc.ClientContext(context.WithoutCancel(ctx), p.client)
		provider, err := oidc.NewProvider(ctx, p.settings.Issuer)
		// Providers differ on the last slash, and people cannot be expected to know.
		if other, ok := errors.AsType[*oidc.IssuerMismatchError](err); ok && strings.TrimRight(other.Discovered, "/") == strings.TrimRight(p.settings.Issuer, "/") {
			provider, err = oidc.NewProvider(ctx, other.Discovered)
		}
		if err != nil {
			return nil, err
		}
		p.discovered.Store(&discovery{Provider: provider, at: time.Now(), oauth: oauth2.Config{
			ClientID: p.settings.ClientID, ClientSecret: p.settings.ClientSecret, Endpoint: provider.Endpoint(), RedirectURL: p.redirectURL, Scopes: p.scopes(provider),
		}})
		return provider, nil
	})
	if known := p.discovered.Load(); known != nil {
		return known, nil
	}
	return nil, fleet.Errorf(fleet.Unavailable, "Could not read the configuration of the issuer %s: %s", p.settings.Issuer, text.Shorten(err.Error(), 300))
}

func (p *Provider) scopes(provider *oidc.Provider) []string {
	scopes := slices.Clone(p.settings.Scopes)
	if len(scopes) == 0 {
		scopes = []string{"profile", "email"}
		var offer struct {
			Scopes []string `json:"scopes_supported"`
		}
		if provider.Claims(&offer) == nil && slices.Contains(offer.Scopes, "groups") {
			scopes = append(scopes, "groups")
		}
	}
	if !slices.Contains(scopes, oidc.ScopeOpenID) {
		scopes = slices.Insert(scopes, 0, oidc.ScopeOpenID)
	}
	return scopes
}

// Attempt is the secret of one sign-in.
type Attempt string

// State comes back with the provider's answer.
func (a Attempt) State() string    { return Hash("state " + string(a)) }
func (a Attempt) nonce() string    { return Hash("nonce " + string(a)) }
func (a Attempt) verifier() string { return Hash("verifier " + string(a)) }

// Begin gives the provider's page for an attempt. With withoutGuess it leaves out the scope groups, unless that was
// asked for: Keycloak lists scopes that a client may lack.
func (p *Provider) Begin(ctx context.Context, attempt Attempt, withoutGuess bool) (string, error) {
	d, err := p.discover(ctx)
	if err != nil {
		return "", err
	}
	config := d.oauth
	if withoutGuess && len(p.settings.Scopes) == 0 {
		config.Scopes = slices.DeleteFunc(slices.Clone(config.Scopes), func(scope string) bool { return scope == "groups" })
	}
	return config.AuthCodeURL(attempt.State(), oidc.Nonce(attempt.nonce()), oauth2.S256ChallengeOption(attempt.verifier())), nil
}

// Claims are what the provider says of someone.
type Claims struct {
	Subject string
	fleet.Person
}

// Finish trades the provider's code for its word on who signed in.
func (p *Provider) Finish(ctx context.Context, attempt Attempt, code string) (*Claims, error) {
	d, err := p.discover(ctx)
	if err != nil {
		return nil, err
	}
	ctx = oidc.ClientContext(ctx, p.client)
	token, err := d.oauth.Exchange(ctx, code, oauth2.VerifierOption(attempt.verifier()))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok { // its text may repeat the request
		return nil, fleet.Errorf(fleet.Unauthenticated, "The issuer refused the code (%s %s). Check the client's id, secret and redirect URL.",
			refusal.Response.Status, text.Shorten(refusal.ErrorCode, 60))
	} else if err != nil {
		return nil, fleet.Errorf(fleet.Unavailable, "Could not reach the issuer: %v", err)
	}
	raw, _ := token.Extra("id_token").(string)
	id, err := d.Verifier(&oidc.Config{ClientID: p.settings.ClientID}).Verify(ctx, raw)
	var claims map[string]any
	if err == nil {
		err = id.Claims(&claims)
	}
	if err == nil && (id.Nonce != attempt.nonce() || id.Subject == "") {
		err = errors.New("it is not for this sign-in")
	}
	if err != nil {
		return nil, fleet.Errorf(fleet.Unauthenticated, "The issuer's ID token is not valid: %s", text.Shorten(err.Error(), 300))
	}
	if (claim(claims, p.settings.UsernameClaim) == nil || claim(claims, p.settings.GroupsClaim) == nil) && d.UserInfoEndpoint() != "" {
		switch all, err := d.complete(ctx, token, id.Subject, claims); {
		case err == nil:
			claims = all
		case claim(claims, p.settings.UsernameClaim) != nil:
			slog.Warn("Could not read the issuer's user info; going by the ID token alone", "error", text.Shorten(err.Error(), 300))
		default:
			return nil, fleet.Errorf(fleet.Unavailable, "Could not read the issuer's user info: %s", text.Shorten(err.Error(), 300))
		}
	}
	return p.read(id.Subject, claims), nil
}

// complete adds the claims that some providers keep out of the ID token.
func (d *discovery) complete(ctx context.Context, token *oauth2.Token, subject string, claims map[string]any) (all map[string]any, err error) {
	info, err := d.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil {
		return nil, err
	}
	if info.Subject != subject {
		return nil, errors.New("it is about someone else")
	}
	if err := info.Claims(&all); err != nil {
		return nil, err
	}
	for name, value := range claims {
		if value != nil {
			all[name] = value
		}
	}
	return all, nil
}

func (p *Provider) read(subject string, claims map[string]any) *Claims {
	name, _ := claim(claims, p.settings.UsernameClaim).(string)
	// Anyone could have typed an address that is not verified, and would get its owner's grants.
	if p.settings.UsernameClaim == "email" && !p.vouchesFor(claims) {
		name = ""
	}
	if name == "" || name != strings.TrimSpace(name) || fleet.ContainsFold(reservedNames, name) || strings.HasPrefix(strings.ToLower(name), fleet.SubjectPrefix) {
		name = fleet.SubjectPrefix + subject
	}
	fullName, _ := claims["name"].(string)
	person := fleet.Person{Name: name, FullName: text.Shorten(fullName, 200)}
	person.ForeignDomain = p.isForeignDomain(name, claims)
	elsewhere, _ := claims["_claim_names"].(map[string]any)
	person.GroupsWithheld = elsewhere[p.settings.GroupsClaim] != nil
	switch groups := claim(claims, p.settings.GroupsClaim).(type) {
	case string:
		person.Groups = []string{groups}
	case []any:
		for _, group := range groups {
			if group, ok := group.(string); ok {
				person.Groups = append(person.Groups, group)
			}
		}
	case map[string]any: // as Zitadel gives roles
		for group := range groups {
			person.Groups = append(person.Groups, group)
		}
	}
	slices.Sort(person.Groups)
	person.Groups = slices.Compact(person.Groups)
	return &Claims{Subject: subject, Person: person}
}

// claim finds one by its name, or else by a path such as realm_access.roles.
func claim(claims map[string]any, name string) any {
	if value, found := claims[name]; found {
		return value
	}
	outer, rest, _ := strings.Cut(name, ".")
	if inner, ok := claims[outer].(map[string]any); ok {
		return claim(inner, rest)
	}
	return nil
}
