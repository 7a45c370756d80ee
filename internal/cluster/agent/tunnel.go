package agent

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/hashicorp/yamux"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
)

// Tunnel is the server's end of one agent's connection.
type Tunnel struct{ session *yamux.Session }

// TokenOf gives the token that an agent's request carries.
func TokenOf(r *http.Request) string {
	bearer, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	return strings.TrimSpace(cmp.Or(r.Header.Get(tokenHeader), bearer))
}

// HelloOf reads what an agent says of itself, and refuses one that the server cannot talk to.
func HelloOf(r *http.Request) (fleet.AgentHello, error) {
	var hello fleet.AgentHello
	header := r.Header.Get(helloHeader)
	switch {
	case len(header) > maxLine || decodeHeader(header, &hello) != nil:
		return hello, fleet.Errorf(fleet.Invalid,
			"This address is for 'argosy agent'. If that is who asks, let the proxy on the way pass the header %s.", helloHeader)
	case hello.Protocol < oldestProtocol:
		return hello, fleet.Errorf(fleet.Conflict, "The agent speaks protocol %d, and this server needs at least %d. Upgrade the agent.",
			hello.Protocol, oldestProtocol)
	case !strings.EqualFold(r.Header.Get("Upgrade"), "websocket"):
		return hello, fleet.Errorf(fleet.Invalid,
			"The request is no longer a WebSocket. Turn WebSockets on in the proxy or ingress in front of Argosy.")
	}
	hello.Protocol, hello.Version = min(hello.Protocol, Protocol), text.Shorten(hello.Version, 100)
	return hello, nil
}

// Accept opens the tunnel of an agent whose token and hello have been checked.
func Accept(w http.ResponseWriter, r *http.Request) (*Tunnel, error) {
	w.Header().Set(protocolHeader, strconv.Itoa(Protocol))
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return nil, err
	}
	config := sessionConfig()
	config.AcceptBacklog = 64
	session, err := yamux.Client(AsConn(socket), config)
	if err != nil {
		return nil, err
	}
	go func() { // an agent has nothing to ask of the server
		if _, err := session.Accept(); err == nil {
			_ = session.Close()
		}
	}()
	return &Tunnel{session}, nil
}

// Done is closed when the tunnel has ended.
func (t *Tunnel) Done() <-chan struct{} { return t.session.CloseChan() }

// Close ends the tunnel and all its streams.
func (t *Tunnel) Close() { _ = t.session.Close() }

// Open asks the agent for a connection. Its refusal comes back in its own words.
func (t *Tunnel) Open(ctx context.Context, target Target) (net.Conn, error) {
	broken := fleet.Errorf(fleet.Unavailable, "the agent does not answer. Look at its log.")
	stream, err := t.session.OpenStream()
	if err != nil {
		return nil, broken
	}
	conn := streamConn{stream}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout+5*time.Second)
	defer cancel()
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	var answer verdict
	err = writeLine(conn, target)
	if err == nil {
		err = readLine(conn, &answer)
	}
	if stop() && err == nil && answer.Refusal == "" {
		return conn, nil
	}
	_ = conn.Close()
	if answer.Refusal != "" {
		return nil, fleet.Errorf(fleet.Unavailable, "%s", text.Line(answer.Refusal))
	}
	return nil, broken
}
