package sim

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// The accounts that every simulator has.
const (
	Nobody   = "nobody"   // no rights
	Viewer   = "viewer"   // applications, get
	Operator = "operator" // get, sync, update, resource actions, logs, shell and clusters
	Admin    = "admin"
)

type policy struct {
	resource, action, object string
	allow                    bool
}

type caller struct {
	account string
	issued  time.Time
}

type claims struct {
	Issuer  string `json:"iss"`
	Subject string `json:"sub"`
	Issued  int64  `json:"iat"`
	Expires int64  `json:"exp,omitempty"`
	ID      string `json:"jti"`
}

func (s *Server) addStandardAccounts() {
	s.SetPolicy(Nobody)
	s.SetPolicy(Viewer, "p, viewer, applications, get, *, allow")
	s.SetPolicy(Admin, "p, admin, *, *, *, allow")
	s.SetPolicy(Operator,
		"p, operator, applications, get, */*, allow",
		"p, operator, applications, sync, */*, allow",
		"p, operator, applications, update, */*, allow",
		"p, operator, applications, action/*, */*, allow",
		"p, operator, logs, get, */*, allow",
		"p, operator, exec, create, */*, allow",
		"p, operator, clusters, *, *, allow")
}

// SetPolicy makes an account, or replaces its rights at once. Each line is one of argocd-rbac-cm,
// such as "p, ci, applications, get, team-a/*, allow".
func (s *Server) SetPolicy(account string, lines ...string) {
	defer s.lock()()
	s.policies[account] = nil
	s.addPolicy(account, lines)
}

// AddPolicy adds allow or deny lines to an account.
func (s *Server) AddPolicy(account string, lines ...string) {
	defer s.lock()()
	s.addPolicy(account, lines)
}

func (s *Server) addPolicy(account string, lines []string) {
	for _, line := range lines {
		f := strings.Split(strings.ReplaceAll(line, " ", ""), ",")
		if len(f) != 6 || f[0] != "p" || f[1] != account {
			panic(fmt.Sprintf("sim: %q is not a policy line for %s", line, account))
		}
		s.policies[account] = append(s.policies[account], policy{f[2], f[3], f[4], f[5] == "allow"})
	}
	s.listCache = cachedList{}
}

// Token gives a new token for an account. It never expires.
func (s *Server) Token(account string) string { return s.TokenUntil(account, time.Time{}) }

// TokenUntil gives a token that expires at a time, which may be past.
func (s *Server) TokenUntil(account string, expires time.Time) string {
	defer s.lock()()
	c := claims{Issuer: "argocd", Subject: account + ":apiKey", Issued: time.Now().Unix(), ID: s.uid()}
	if !expires.IsZero() {
		c.Expires = expires.Unix()
	}
	signed := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"HS256","typ":"JWT"}`)) + "." +
		base64.RawURLEncoding.EncodeToString(encode(c))
	return signed + "." + s.sign(signed)
}

// AcceptToken makes any text a token of an account.
func (s *Server) AcceptToken(token, account string) {
	defer s.lock()()
	s.tokens[token] = account
}

// RevokeToken makes the server reject a token. Streams that it opened stay open.
func (s *Server) RevokeToken(token string) { s.AcceptToken(token, "") }

func (s *Server) sign(text string) string {
	mac := hmac.New(sha256.New, s.secret)
	mac.Write([]byte(text))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func (s *Server) authenticate(r *http.Request) (caller, error) {
	token, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if cookie, err := r.Cookie("argocd.token"); err == nil && token == "" {
		token = cookie.Value
	}
	if account, known := s.tokens[token]; known && account != "" {
		return caller{account: account}, nil
	} else if known {
		return caller{}, refuse(codeUnauthenticated, "invalid session: token is revoked, please re-login")
	}
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return caller{}, refuse(codeUnauthenticated, "no session information")
	}
	var c claims
	payload, err := base64.RawURLEncoding.DecodeString(parts[1])
	switch {
	case err != nil || json.Unmarshal(payload, &c) != nil:
		return caller{}, refuse(codeUnauthenticated, "invalid session: token is malformed")
	case c.Issuer != "argocd":
		return caller{}, refuse(codeUnauthenticated, "invalid session: SSO is not configured")
	case !hmac.Equal([]byte(parts[2]), []byte(s.sign(parts[0]+"."+parts[1]))):
		return caller{}, refuse(codeUnauthenticated, "invalid session: token signature is invalid: signature is invalid")
	case c.Expires != 0 && c.Expires <= time.Now().Unix():
		return caller{}, refuse(codeUnauthenticated, "invalid session: token has invalid claims: token is expired")
	}
	return caller{strings.TrimSuffix(c.Subject, ":apiKey"), time.Unix(c.Issued, 0).UTC()}, nil
}

func (s *Server) allowed(who caller, resource, action, object string) bool {
	allowed := false
	for _, p := range s.policies[who.account] {
		if glob(p.resource, resource) && glob(p.action, action) && glob(p.object, object) {
			if !p.allow {
				return false
			}
			allowed = true
		}
	}
	return allowed
}

func (s *Server) enforce(who caller, resource, action, object string) error {
	if s.allowed(who, resource, action, object) {
		return nil
	}
	return refuse(codePermissionDenied, "permission denied: %s, %s, %s, sub: %s, iat: %s",
		resource, action, object, who.account, who.issued.Format(time.RFC3339))
}

// glob lets * match slashes too, as Argo CD's policies do.
func glob(pattern, text string) bool {
	prefix, rest, wild := strings.Cut(pattern, "*")
	if !wild {
		return pattern == text
	}
	text, ok := strings.CutPrefix(text, prefix)
	for i := len(text); ok && i >= 0; i-- {
		if glob(rest, text[i:]) {
			return true
		}
	}
	return false
}
