package access

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/coder/websocket"

	"argosy.example/argosy/internal/cluster/agent"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
)

const (
	forwardPath  = agent.Path + "/forward"
	ticketHeader = "Argosy-Ticket"
	// ticketLife allows for replicas' clocks that disagree.
	ticketLife     = time.Minute
	forwardTimeout = 20 * time.Second
)

// ticket asks one replica for one kind of connection. Only the encryption key can make it.
type ticket struct {
	Replica, Cluster string
	Target           agent.Target
	Expires          time.Time
}

// Fingerprint is the form in which a replica announces its certificate.
func Fingerprint(certificate []byte) string { return fmt.Sprintf("%x", sha256.Sum256(certificate)) }

// clientOf uses no proxy, and follows no redirect.
func clientOf(replica store.Replica) *http.Client {
	transport := &http.Transport{
		DialContext: (&net.Dialer{Timeout: 3 * time.Second, KeepAlive: 2 * time.Second}).DialContext, DisableKeepAlives: true,
	}
	if replica.Certificate != "" {
		// A certificate seldom names a replica's own address, so the one that it announced is required instead.
		transport.TLSClientConfig = &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
			if Fingerprint(state.PeerCertificates[0].Raw) != replica.Certificate {
				return errors.New("its certificate is not the one that the replica announced")
			}
			return nil
		}}
	}
	return &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// forward opens a connection through the replica that holds a cluster's tunnel.
func (c *Clusters) forward(ctx context.Context, replica, cluster string, target agent.Target) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, forwardTimeout)
	defer cancel()
	replicas, err := c.store.Replicas(ctx)
	if err != nil || replicas[replica].URL == "" {
		return nil, errNotConnected
	}
	sealed := c.store.SealTicket(ticket{replica, cluster, target, time.Now().Add(ticketLife)})
	socket, reply, err := websocket.Dial(ctx, replicas[replica].URL+forwardPath, &websocket.DialOptions{ //nolint:bodyclose // Dial closes it
		HTTPClient: clientOf(replicas[replica]), HTTPHeader: http.Header{ticketHeader: {base64.RawURLEncoding.EncodeToString(sealed)}},
	})
	if err == nil {
		return agent.AsConn(socket), nil
	}
	var problem struct{ Detail string }
	if reply != nil && reply.StatusCode == http.StatusBadGateway && json.NewDecoder(reply.Body).Decode(&problem) == nil {
		return nil, fleet.Errorf(fleet.Unavailable, "%s", problem.Detail)
	}
	return nil, fleet.Errorf(fleet.Unavailable, "the replica that holds its agent does not answer at %s. If it runs, set ARGOSY_REPLICA_URL on each replica to where the others reach it.", replicas[replica].URL)
}

// AdmitForward checks another replica's request, and gives the function that carries its connection.
func (c *Clusters) AdmitForward(ctx context.Context, w http.ResponseWriter, r *http.Request) (func(), error) {
	var t ticket
	sealed, err := base64.RawURLEncoding.DecodeString(r.Header.Get(ticketHeader))
	if err != nil || c.store.OpenTicket(sealed, &t) != nil || t.Replica != c.id || time.Now().After(t.Expires) {
		return nil, fleet.Errorf(fleet.Unauthenticated, "This address is for Argosy's own replicas.")
	}
	local := c.newest(t.Cluster)
	if local == nil {
		return nil, errNotConnected
	}
	conn, err := local.Open(ctx, t.Target)
	return func() {
		defer conn.Close()
		if socket, err := websocket.Accept(w, r, nil); err == nil {
			agent.Join(agent.AsConn(socket), conn)
		}
	}, err
}
