package kube

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/coder/websocket"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/terminal"
)

// The first byte of each message of an exec names its channel.
const (
	stdinChannel  = 0
	statusChannel = 3
	resizeChannel = 4
)

const (
	startShell = `export TERM=xterm-256color; if command -v bash >/dev/null 2>&1; then exec bash; else exec sh; fi`
	// promptWait is how long a shell may take to show that it has not started.
	promptWait = 2 * time.Second
)

// Terminal is a shell in a container.
type Terminal struct {
	*terminal.Output
	socket *websocket.Conn
	stop   context.CancelFunc
	held   []byte // the start of a character whose end is yet to come
	status string // the cluster's last word; set before the output ends
}

// Shell opens a shell that lasts until it is closed or ctx ends. It does without client-go's
// remotecommand, which opens its own connection and so cannot go through an agent.
func (c *Client) Shell(ctx context.Context, pod fleet.ResourceRef, container string) (*Terminal, error) {
	query := url.Values{
		"container": {container},
		"command":   {"sh", "-c", startShell},
		"stdin":     {"true"},
		"stdout":    {"true"},
		"tty":       {"true"},
	}
	dialing, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	client := &http.Client{
		Transport:     c.transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	socket, reply, err := websocket.Dial(dialing, c.url(podPath(pod)+"/exec", query), //nolint:bodyclose // Dial closes it
		&websocket.DialOptions{HTTPClient: client, Subprotocols: []string{"v4.channel.k8s.io"}})
	if err != nil && reply != nil && reply.Body != nil {
		return nil, c.refusal(reply)
	} else if err != nil {
		return nil, c.unreachable(ctx, err)
	}
	socket.SetReadLimit(1 << 20)
	t := &Terminal{socket: socket}
	ctx, t.stop = context.WithCancel(ctx)
	t.Output = terminal.Receive(ctx, t.next)
	started, missing := t.Started(promptWait)
	if started {
		return t, nil
	}
	t.Close()
	if missing || strings.Contains(t.status, terminal.NotFound) {
		return nil, fleet.Errorf(fleet.Conflict, "The image of container %s has no shell. Attach one with 'kubectl debug -it -n %s %s --image busybox --target %[1]s'.", container, pod.Namespace, pod.Name)
	}
	return nil, fleet.Errorf(fleet.Conflict, "No shell started in container %s of pod %s. Check that it is running, or read its logs instead.", container, pod.Name)
}

// next reads one message, and gives the whole characters that there then are.
func (t *Terminal) next(ctx context.Context) (string, error) {
	_, message, err := t.socket.Read(ctx)
	switch {
	case err != nil || len(message) < 2:
		return "", err
	case message[0] == statusChannel:
		t.status = string(message[1:])
		return "", io.EOF
	}
	t.held = append(t.held, message[1:]...)
	whole := len(t.held)
	for i := max(0, whole-utf8.UTFMax+1); i < whole; i++ {
		if utf8.RuneStart(t.held[i]) && !utf8.FullRune(t.held[i:]) {
			whole = i
		}
	}
	piece := string(t.held[:whole])
	t.held = append(t.held[:0], t.held[whole:]...)
	return piece, nil
}

// Write types into the shell.
func (t *Terminal) Write(ctx context.Context, keys string) error {
	return t.socket.Write(ctx, websocket.MessageBinary, append([]byte{stdinChannel}, keys...))
}

// Resize tells the shell its window's size.
func (t *Terminal) Resize(ctx context.Context, rows, cols int) error {
	return t.socket.Write(ctx, websocket.MessageBinary, fmt.Appendf([]byte{resizeChannel}, `{"Width":%d,"Height":%d}`, cols, rows))
}

// Close ends the shell.
func (t *Terminal) Close() {
	t.stop()
	_ = t.socket.CloseNow()
}
