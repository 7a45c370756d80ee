// Package agent is both ends of the tunnel: the agent, which dials out from a cluster and decides
// what it carries, and the server's side of that connection. The tunnel is one WebSocket that holds
// many streams, each with its own flow control, so that a large reply delays no other.
package agent

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net"
	"time"

	"github.com/coder/websocket"
	"github.com/hashicorp/yamux"
)

// Path is where the server takes agents.
const Path = "/api/v1/agent"

// Each side states the newest protocol that it speaks, and both use the lower.
const (
	Protocol       = 1
	oldestProtocol = 1
)

const (
	helloHeader    = "Argosy-Agent"
	protocolHeader = "Argosy-Protocol"
	// tokenHeader carries the token when a gateway wants Authorization for itself.
	tokenHeader = "Argosy-Agent-Token"
)

// A silent peer is given up after at most pingInterval and pingTimeout together.
const (
	pingInterval = 3 * time.Second
	pingTimeout  = 7 * time.Second
	dialTimeout  = 10 * time.Second
	// streamWindow is how much of one reply can be queued ahead of a keystroke's echo.
	streamWindow = 1 << 20
	maxLine      = 8 << 10
)

// Target is the first line of a stream: what the server wants it joined to.
type Target struct {
	Address    string `json:"address,omitempty"` // HOST:PORT
	Kubernetes bool   `json:"kubernetes,omitempty"`
}

// verdict is the agent's answer to a Target.
type verdict struct {
	Refusal string `json:"refusal,omitempty"`
}

func sessionConfig() *yamux.Config {
	config := yamux.DefaultConfig()
	config.KeepAliveInterval, config.ConnectionWriteTimeout = pingInterval, pingTimeout
	config.MaxStreamWindowSize, config.StreamCloseTimeout, config.LogOutput = streamWindow, 30*time.Second, io.Discard
	return config
}

func writeLine(w io.Writer, value any) error { return json.NewEncoder(w).Encode(value) }

// readLine reads no further than the line, since what follows is the stream's own.
func readLine(r io.Reader, value any) error {
	var line []byte
	for b := make([]byte, 1); len(line) < maxLine; line = append(line, b[0]) {
		if _, err := io.ReadFull(r, b); err != nil {
			return err
		}
		if b[0] == '\n' {
			return json.Unmarshal(line, value)
		}
	}
	return errors.New("the line is too long")
}

func encodeHeader(value any) string {
	data, _ := json.Marshal(value) // it holds only strings and numbers
	return base64.RawURLEncoding.EncodeToString(data)
}

func decodeHeader(header string, value any) error {
	data, err := base64.RawURLEncoding.DecodeString(header)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}

// socketConn closes without the closing handshake, for which a lost peer would keep it waiting.
type socketConn struct {
	net.Conn
	socket *websocket.Conn
}

// AsConn makes a byte stream of a WebSocket.
func AsConn(socket *websocket.Conn) net.Conn {
	return socketConn{websocket.NetConn(context.Background(), socket, websocket.MessageBinary), socket}
}

func (c socketConn) Close() error {
	err := c.socket.CloseNow()
	_ = c.Conn.Close() // releases its timers
	return err
}

// streamConn ends reads when it is closed, as a socket does; a bare stream only stops writing.
type streamConn struct{ *yamux.Stream }

func (c streamConn) Close() error {
	_ = c.SetReadDeadline(time.Now())
	return c.Stream.Close()
}

// Join copies both ways until either side ends, and closes both.
func Join(a, b net.Conn) {
	done := make(chan struct{})
	carry := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // the other end learns of a failure by the close
		_, _ = to.Close(), from.Close()
	}
	go func() {
		defer close(done)
		carry(a, b)
	}()
	carry(b, a)
	<-done
}
