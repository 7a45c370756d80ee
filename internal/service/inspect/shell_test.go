package inspect_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/service/inspect"
	"argosy.example/argosy/internal/service/servicetest"
)

func TestShell(t *testing.T) {
	r := servicetest.Start(t, sim.Options{})
	r.Argo.Populate()
	r.Add("distroless", sim.Workload{NoShell: true})
	r.Connect(sim.Operator)

	pod := r.Argo.Pods("storefront")[1]
	status, output := r.RunWith(t.Context(), strings.NewReader("hostname\n"), "shell", "storefront",
		"--pod", pod)
	if status != 0 || !strings.Contains(output, "\r\n"+pod+"\r\n") {
		t.Errorf("status %d:\n%s", status, output)
	}
	r.Expect("audit", 0, "open-shell", "close-shell", "container app of pod "+pod)
	r.Expect("shell team-a/web", 0, "Connected")
	r.Expect("shell distroless", 1, "has no shell", "kubectl debug")
	r.Expect("shell checkout", 1, "is not running")
	r.Expect("shell roles", 1, "has no pods")

	shell, err := r.Client.Shell(t.Context(), servicetest.Key("storefront"), api.ShellQuery{})
	r.Must(err)
	defer shell.Close()
	r.Must(shell.Resize(50, 132))
	for _, keys := range []string{"stty size\recho caf\xc3", "\xa9\rexit\r"} {
		_, err := shell.Write([]byte(keys))
		r.Must(err)
	}
	var screen strings.Builder
	if err := shell.CopyTo(&screen); err != nil || !strings.Contains(screen.String(), "50 132") ||
		!strings.Contains(screen.String(), "\r\ncafé\r\n") {
		t.Errorf("got %q, %v", screen.String(), err)
	}

	shell, err = r.Client.Shell(t.Context(), servicetest.Key("storefront"), api.ShellQuery{})
	r.Must(err)
	defer shell.Close()
	r.Expect("instance update main --read-only", 0)
	if err := shell.CopyTo(io.Discard); err == nil || !strings.Contains(err.Error(), "made read-only") {
		t.Errorf("the open shell ended with %v", err)
	}
	r.Expect("shell storefront", 1, "read-only")
}

func TestShellTurnedOff(t *testing.T) {
	r := servicetest.Start(t, sim.Options{ExecDisabled: true})
	r.Argo.Add(sim.App("web"))
	r.Connect(sim.Operator)
	r.Expect("shell web", 1, `exec.enabled: "true"`)
	if refusals := servicetest.Get[api.Refusals](r, "web", "/access", nil); refusals.Logs != "" ||
		!strings.Contains(refusals.Shell, "turned off") {
		t.Errorf("got %+v", refusals)
	}
}

func TestIdleShellEnds(t *testing.T) {
	r := servicetest.Start(t, sim.Options{}, func(i *inspect.Inspector) { i.ShellIdle = 50 * time.Millisecond })
	r.Argo.Add(sim.App("web"))
	r.Connect(sim.Operator)
	shell, err := r.Client.Shell(t.Context(), servicetest.Key("web"), api.ShellQuery{})
	r.Must(err)
	defer shell.Close()
	if err := shell.CopyTo(io.Discard); err == nil || !strings.Contains(err.Error(), "idle") {
		t.Errorf("got %v", err)
	}
}

func TestShellEndsWithItsSession(t *testing.T) {
	r := servicetest.Start(t, sim.Options{})
	r.Argo.Add(sim.App("web"))
	r.Connect(sim.Operator)
	jar, _ := cookiejar.New(nil)
	browser := &client.Client{URL: r.Web.URL, HTTP: &http.Client{Jar: jar}}
	r.Must(browser.Do(t.Context(), http.MethodPost, "/session", nil, map[string]string{"token": servicetest.AdminToken}, nil))
	dial := func(origin string) (*websocket.Conn, error) {
		address := r.Web.URL + api.Prefix + client.ServicePath(servicetest.Key("web")) + "/shell"
		options := &websocket.DialOptions{HTTPClient: browser.HTTP, HTTPHeader: http.Header{"Origin": {origin}}}
		conn, _, err := websocket.Dial(t.Context(), address, options) //nolint:bodyclose // Dial closes it
		return conn, err
	}
	if _, err := dial("https://other.example"); err == nil || r.Argo.Requests("/terminal") > 0 {
		t.Error("another origin opened a shell")
	}
	conn, err := dial(r.Web.URL)
	r.Must(err)
	defer conn.CloseNow() //nolint:errcheck // it is closed by then
	r.Must(browser.Do(t.Context(), http.MethodDelete, "/session", nil, nil, nil))
	var last []byte
	for _, data, err := conn.Read(t.Context()); err == nil; _, data, err = conn.Read(t.Context()) {
		last = data
	}
	if !strings.Contains(string(last), "session or rights have ended") {
		t.Errorf("the last message is %s", last)
	}
}

func TestAShellLeavesNoGoroutineBehind(t *testing.T) {
	r := servicetest.StartAlone(t, sim.Options{})
	r.Argo.Add(sim.App("web"))
	r.Add("distroless", sim.Workload{NoShell: true})
	r.Connect(sim.Operator)
	defer r.ExpectNoLeaks()()

	r.Expect("shell distroless", 1, "has no shell")
	for _, keys := range []string{"exit\r", "echo output that nobody reads\r"} {
		shell, err := r.Client.Shell(t.Context(), servicetest.Key("web"), api.ShellQuery{})
		r.Must(err)
		_, err = shell.Write([]byte(keys))
		r.Must(err)
		if keys == "exit\r" {
			r.Must(shell.CopyTo(io.Discard))
		}
		shell.Close()
	}
}
