package api

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"argosy.example/argosy/internal/auth"
	"argosy.example/argosy/internal/build"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/text"
)

const sessionCookie = "argosy_session"

// Session is who the caller is, and what they may do somewhere in the fleet.
type Session struct {
	Name    string        `json:"name"`
	Rights  []fleet.Right `json:"rights" enum:"read,logs,operate,shell,report,admin"`
	Demo    bool          `json:"demo" doc:"The fleet is simulated."`
	Version string        `json:"version" doc:"Argosy's."`
}

// SignIn trades a token for a browser session.
type SignIn struct {
	Token string `json:"token" maxLength:"4096"`
}

// SignInLink signs a browser in as the caller, once.
type SignInLink struct {
	Path string `json:"path" doc:"Below the server's URL."`
}

func (s *Server) sessionRoutes() {
	handle(s, route{ID: "get-session", Pattern: "GET /session", Right: anyCaller, Summary: "Tell who the caller is"},
		func(_ context.Context, c *call, _ *none) (Session, error) { return s.sessionOf(c.Caller), nil })
	handle(s, route{ID: "sign-in", Pattern: "POST /session", Right: ownCheck, Summary: "Start a browser session with a token"}, s.signIn)
	handleEmpty(s, route{ID: "sign-out", Pattern: "DELETE /session", Right: anyCaller, Summary: "End the browser's session"}, s.signOut)
	handle(s, route{ID: "create-sign-in-link", Pattern: "POST /session/links", Right: anyCaller, Summary: "Make a sign-in link that works once"},
		func(ctx context.Context, c *call, _ *none) (SignInLink, error) {
			path, err := s.Auth.NewLink(ctx, c.Identity)
			return SignInLink{Path: path}, err
		})
	handleEmpty(s, route{ID: "leave-demo", Pattern: "POST /demo/leave", Right: fleet.RightAdmin, Summary: "End the demo, and serve the real data", Unaudited: true}, s.leaveDemo)
}

func (s *Server) sessionOf(caller fleet.Caller) Session {
	session := Session{Name: caller.Name, Demo: s.LeaveDemo != nil, Version: build.Version()}
	for _, right := range fleet.Rights {
		if caller.Has(right) {
			session.Rights = append(session.Rights, right)
		}
	}
	return session
}

func (s *Server) identify(r *http.Request) (auth.Identity, error) {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return s.Auth.Bearer(r.Context(), strings.TrimSpace(token))
	}
	if cookie, err := r.Cookie(sessionCookie); err == nil {
		return s.Auth.Session(r.Context(), cookie.Value)
	}
	return auth.Identity{}, fleet.Errorf(fleet.Unauthenticated, "This needs a token. Set ARGOSY_TOKEN, run 'argosy login', or open a sign-in link.")
}

// checkOrigin refuses a write or a WebSocket that another site has made a browser send.
func checkOrigin(r *http.Request) error {
	if r.Header.Get("Upgrade") != "" {
		r = r.Clone(r.Context())
		r.Method = http.MethodPost // opened by GET, yet able to write
	}
	if new(http.CrossOriginProtection).Check(r) != nil {
		return fleet.Errorf(fleet.Forbidden, "Argosy takes this request only from its own pages. Behind a proxy, pass the Host header on unchanged.")
	}
	return nil
}

func (s *Server) setSession(w http.ResponseWriter, r *http.Request, secret string) {
	cookie := &http.Cookie{ // Secure wherever there is TLS; loopback has none
		Name: sessionCookie, Value: secret, Path: s.BasePath + "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https", MaxAge: int(auth.SessionLife.Seconds()),
	}
	if secret == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(w, cookie)
}

func (s *Server) startSession(ctx context.Context, c *call) error {
	secret, err := s.Auth.StartSession(ctx, c.Identity)
	if err == nil {
		s.setSession(c.Writer, c.Request, secret)
	}
	return err
}

func (s *Server) signIn(ctx context.Context, c *call, in *struct{ Body SignIn }) (Session, error) {
	var err error
	if c.Identity, err = s.Auth.Bearer(ctx, text.Token(in.Body.Token)); err != nil {
		return Session{}, err
	}
	return s.sessionOf(c.Caller), s.startSession(ctx, c)
}

func (s *Server) signOut(ctx context.Context, c *call, _ *none) error {
	s.setSession(c.Writer, c.Request, "")
	if cookies := c.Request.CookiesNamed(sessionCookie); len(cookies) > 0 {
		return s.Auth.EndSession(ctx, cookies[0].Value)
	}
	return nil
}

// redeemLink sends the browser on to the console, or to its sign-in page if the link is spent.
func (s *Server) redeemLink(w http.ResponseWriter, r *http.Request) {
	c := &call{Request: r, Writer: w, Audit: fleet.AuditEntry{Action: "sign-in", From: addressOf(r), Result: fleet.AuditOK, Detail: "By a sign-in link."}}
	var err error
	if c.Identity, err = s.Auth.RedeemLink(r.Context(), r.URL.Query().Get("code")); err == nil {
		err = s.startSession(r.Context(), c)
	}
	next := "/"
	if err == nil {
		s.audit(r.Context(), c)
	} else if _, signedOut := s.identify(r); signedOut != nil {
		next = "/sign-in?" + url.Values{"error": {"link"}}.Encode()
	}
	http.Redirect(w, r, s.BasePath+next, http.StatusSeeOther)
}

func (s *Server) leaveDemo(ctx context.Context, c *call, _ *none) error {
	if s.LeaveDemo == nil {
		return fleet.Errorf(fleet.Conflict, "This server is not running the demo.")
	}
	secret, err := s.LeaveDemo(ctx)
	if err == nil {
		s.setSession(c.Writer, c.Request, secret)
	}
	return err
}
