package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"runtime"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/auth"
)

const browserTimeout = 10 * time.Minute

// browserLogin has the console approve this command. The code that comes back is of no use without the
// verifier, which never passes through the browser.
type browserLogin struct {
	*client.Client
	verifier string
}

func (l browserLogin) page() string { return l.URL + "/login?challenge=" + auth.Hash(l.verifier) }

func (l browserLogin) redeem(ctx context.Context, code string) (string, error) {
	login, err := l.Login(ctx, api.LoginProof{LoginCode: api.LoginCode{Code: code}, Verifier: l.verifier})
	return login.Token, err
}

// loginByCode is for a machine whose browser is elsewhere.
func (a *App) loginByCode(ctx context.Context, login browserLogin) (string, error) {
	a.notef("Open this in a browser, and paste the code that it shows:\n\n  %s\n", login.page())
	file := "-"
	if _, isTerminal := terminal(a.In); isTerminal {
		file = ""
	}
	code, err := a.readToken(ctx, file, "", "Code: ")
	if err != nil {
		return "", err
	}
	return login.redeem(ctx, code)
}

// loginByBrowser waits on a loopback port for the browser to bring the code.
func (a *App) loginByBrowser(ctx context.Context, login browserLogin) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", fmt.Errorf("cannot wait for the browser: %w; use --paste-code", err)
	}
	tokens := make(chan string, 1)
	web := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		code := r.URL.Query().Get("code")
		if code == "" {
			http.NotFound(w, r)
			return
		}
		token, err := login.redeem(ctx, code)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Connection", "close")
		_, _ = io.WriteString(w, "The command line is signed in to Argosy. You can close this tab.\n")
		select {
		case tokens <- token:
		default:
		}
	})}
	go web.Serve(listener) //nolint:errcheck // it ends with Shutdown
	defer func() {
		grace, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = web.Shutdown(grace) // only so that the browser gets its last page
	}()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	page := login.page() + "&port=" + port
	a.notef("Finish signing in in your browser. If it does not open, go to:\n\n  %s\n\nWith no browser on this machine, use --paste-code.", page)
	opener := exec.CommandContext(context.WithoutCancel(ctx), cmp.Or(a.Getenv("BROWSER"), map[string]string{"darwin": "open"}[runtime.GOOS], "xdg-open"), page) //nolint:gosec // the user's own browser
	if opener.Start() == nil {
		go opener.Wait() //nolint:errcheck // the address is printed anyway
	}
	select {
	case token := <-tokens:
		return token, nil
	case <-time.After(browserTimeout):
		return "", errors.New("no browser came back within ten minutes; run 'argosy login' again")
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
