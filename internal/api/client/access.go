package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
)

// Session tells who the caller is.
func (c *Client) Session(ctx context.Context) (api.Session, error) {
	return Get[api.Session](ctx, c, "/session", nil)
}

// SignInMethods tells how people sign in. It needs no token.
func (c *Client) SignInMethods(ctx context.Context) (api.SignInMethods, error) {
	return Get[api.SignInMethods](ctx, c, "/session/methods", nil)
}

// Login starts a command line's session with its code.
func (c *Client) Login(ctx context.Context, proof api.LoginProof) (api.Login, error) {
	return post[api.Login](ctx, c, "/session/logins", proof)
}

// SignOut ends the client's own session.
func (c *Client) SignOut(ctx context.Context) error {
	return c.remove(ctx, "/session")
}

// NewSignInLink makes a link that signs a browser in as the caller, once.
func (c *Client) NewSignInLink(ctx context.Context) (api.SignInLink, error) {
	return post[api.SignInLink](ctx, c, "/session/links", nil)
}

// Sessions lists the caller's sessions, or everyone's.
func (c *Client) Sessions(ctx context.Context, all bool) ([]fleet.OpenSession, error) {
	return Items[fleet.OpenSession](ctx, c, "/sessions", url.Values{"all": {strconv.FormatBool(all)}})
}

// EndSession ends one.
func (c *Client) EndSession(ctx context.Context, id string) error {
	return c.remove(ctx, itemPath("/sessions", id))
}

// EndSessionsOf ends all of a user's.
func (c *Client) EndSessionsOf(ctx context.Context, user string) error {
	return c.Do(ctx, http.MethodDelete, "/sessions", url.Values{"user": {user}}, nil, nil)
}

// Tokens lists the API tokens.
func (c *Client) Tokens(ctx context.Context) ([]fleet.APIToken, error) {
	return Items[fleet.APIToken](ctx, c, "/tokens", nil)
}

// CreateToken makes one.
func (c *Client) CreateToken(ctx context.Context, token fleet.APIToken) (api.CreatedToken, error) {
	return post[api.CreatedToken](ctx, c, "/tokens", token)
}

// RevokeToken ends one.
func (c *Client) RevokeToken(ctx context.Context, name string) error {
	return c.remove(ctx, itemPath("/tokens", name))
}

// Grants lists the grants.
func (c *Client) Grants(ctx context.Context) ([]fleet.AccessGrant, error) {
	return Items[fleet.AccessGrant](ctx, c, "/grants", nil)
}

// AddGrant gives a role to groups or users.
func (c *Client) AddGrant(ctx context.Context, grant fleet.AccessGrant) (fleet.AccessGrant, error) {
	return post[fleet.AccessGrant](ctx, c, "/grants", grant)
}

// RemoveGrant takes it away.
func (c *Client) RemoveGrant(ctx context.Context, name string) error {
	return c.remove(ctx, itemPath("/grants", name))
}

// People lists those who have signed in through OIDC.
func (c *Client) People(ctx context.Context) ([]fleet.Person, error) {
	return Items[fleet.Person](ctx, c, "/people", nil)
}

// UserAccess tells what a user may do.
func (c *Client) UserAccess(ctx context.Context, query api.AccessQuery) (api.UserAccess, error) {
	return Get[api.UserAccess](ctx, c, "/access", Query(query))
}
