package sim

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

type terminalMessage struct {
	Operation string `json:"operation"`
	Data      string `json:"data"`
	Rows      int    `json:"rows"`
	Cols      int    `json:"cols"`
}

// admitTerminal refuses in plain text. A missing right is 401 here, and not 403.
func (s *Server) admitTerminal(r *http.Request) (p *pod, status int, complaint string) {
	defer s.lock()()
	q := r.URL.Query()
	if _, err := r.Cookie("argocd.token"); err != nil {
		return nil, http.StatusBadRequest, "Auth cookie not found"
	}
	r.Header.Del("Authorization")
	who, err := s.authenticate(r)
	if err != nil {
		return nil, http.StatusUnauthorized, "Invalid token"
	}
	if slices.ContainsFunc([]string{"pod", "container", "appName", "projectName", "namespace"},
		func(name string) bool { return q.Get(name) == "" }) {
		return nil, http.StatusBadRequest, "Missing required parameters"
	}
	if q.Get("appNamespace") == "" {
		return nil, http.StatusBadRequest, "App namespace name is not valid"
	}
	asked := &entry{namespace: q.Get("appNamespace"), name: q.Get("appName"), project: q.Get("projectName")}
	if err := cmp.Or(s.enforce(who, "applications", "get", asked.rbacName()), s.enforce(who, "exec", "create", asked.rbacName())); err != nil {
		return nil, http.StatusUnauthorized, err.Error()
	}
	e := s.entries[asked.key()]
	if e == nil {
		return nil, http.StatusNotFound, "App not found"
	}
	p = s.load(e).pod(q.Get("pod"))
	switch {
	case e.project != asked.project:
		return nil, http.StatusBadRequest, "The wrong project was specified for the app"
	case p == nil || p.namespace != q.Get("namespace"):
		return nil, http.StatusBadRequest, "Pod doesn't belong to specified app"
	case !p.running() || !slices.Contains(p.containers(), q.Get("container")):
		return nil, http.StatusBadRequest, "container find running"
	}
	return p, 0, ""
}

func (s *Server) terminal(w http.ResponseWriter, r *http.Request) {
	if s.options.ExecDisabled {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	p, status, complaint := s.admitTerminal(r)
	if p == nil {
		http.Error(w, complaint, status)
		return
	}
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	// Argo CD sends no close frame, however the shell ends.
	defer conn.CloseNow() //nolint:errcheck // The client may have gone.
	asked := r.URL.Query().Get("shell")
	if p.workload.NoShell || slices.Contains([]string{"bash", "powershell", "cmd"}, asked) {
		return
	}
	// Images have only sh. Unless asked for that, Argo CD tries bash first, and the failed attempt
	// swallows the first input.
	swallow := asked != "sh"
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(s.ctx, cancel)()
	sh := &shell{pod: p.name, rows: 24, cols: 80}
	for output := prompt; ; {
		if output != "" && wsjson.Write(ctx, conn, terminalMessage{Operation: "stdout", Data: output}) != nil {
			return
		}
		var message terminalMessage
		if sh.exited || wsjson.Read(ctx, conn, &message) != nil {
			return
		}
		if message.Operation == "resize" {
			sh.rows, sh.cols = message.Rows, message.Cols
		}
		if swallow && message.Data != "" {
			swallow, message.Data = false, ""
		}
		output = sh.input(message.Data)
	}
}

const prompt = "/ # "

// A shell is a toy: it echoes keys as a terminal does, and knows a few commands.
type shell struct {
	pod        string
	rows, cols int
	line       []rune
	exited     bool
}

func (sh *shell) input(keys string) string {
	var out strings.Builder
	for _, key := range keys {
		switch {
		case sh.exited:
		case key == '\r' || key == '\n':
			out.WriteString("\r\n" + strings.ReplaceAll(sh.run(strings.Fields(string(sh.line))), "\n", "\r\n"))
			sh.line = nil
			if !sh.exited {
				out.WriteString(prompt)
			}
		case key == 0x03:
			sh.line = nil
			out.WriteString("^C\r\n" + prompt)
		case key == 0x04:
			sh.exited = len(sh.line) == 0
		case key == 0x7f && len(sh.line) > 0:
			sh.line = sh.line[:len(sh.line)-1]
			out.WriteString("\b \b")
		case key >= ' ' && key != 0x7f:
			sh.line = append(sh.line, key)
			out.WriteRune(key)
		}
	}
	return out.String()
}

func (sh *shell) run(words []string) string {
	if len(words) == 0 {
		return ""
	}
	switch words[0] {
	case "exit":
		sh.exited = true
		return ""
	case "echo":
		return strings.Join(words[1:], " ") + "\n"
	case "hostname":
		return sh.pod + "\n"
	case "stty":
		return fmt.Sprintf("%d %d\n", sh.rows, sh.cols)
	case "ls":
		return "app  bin  dev  etc  proc  tmp  usr  var\n"
	case "pwd":
		return "/\n"
	case "whoami":
		return "root\n"
	}
	return "sh: " + words[0] + ": not found (this simulated shell has echo, hostname, ls, pwd, stty, whoami and exit)\n"
}
