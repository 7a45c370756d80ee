package agent

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/hashicorp/yamux"

	"argosy.example/argosy/internal/lib/version"
)

const handshakeTimeout = 20 * time.Second

// NewTransport reaches a server through the proxy that findProxy names, trusting ca too if it is given.
func NewTransport(server string, ca []byte, findProxy func(*http.Request) (*url.URL, error)) (*http.Transport, error) {
	request, err := http.NewRequestWithContext(context.Background(), http.MethodGet, server, nil)
	if err != nil {
		return nil, err
	}
	proxy, err := findProxy(request)
	if err != nil {
		return nil, errors.New("HTTPS_PROXY or HTTP_PROXY is not a URL")
	}
	dialer := &net.Dialer{Timeout: dialTimeout}
	transport := &http.Transport{Proxy: http.ProxyURL(proxy), DialContext: dialer.DialContext, DisableKeepAlives: true}
	if len(ca) > 0 {
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		if !roots.AppendCertsFromPEM(ca) {
			return nil, errors.New("the CA file holds no certificate; give PEM text, which starts with -----BEGIN CERTIFICATE-----")
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	}
	// net/http would hand a plain request to the proxy, which drops its Upgrade.
	if proxy != nil && proxy.Scheme == "http" && request.URL.Scheme == "http" {
		transport.Proxy = nil
		transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, net.JoinHostPort(proxy.Hostname(), cmp.Or(proxy.Port(), "80")))
			if err != nil {
				return nil, err
			}
			if err := connectThrough(conn, proxy, address); err != nil {
				_ = conn.Close()
				return nil, err
			}
			return conn, nil
		}
	}
	return transport, nil
}

func connectThrough(conn net.Conn, proxy *url.URL, address string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if proxy.User != nil {
		password, _ := proxy.User.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(proxy.User.Username()+":"+password)))
	}
	_ = conn.SetDeadline(time.Now().Add(dialTimeout))
	if err := request.Write(conn); err != nil {
		return err
	}
	reply, err := http.ReadResponse(bufio.NewReader(conn), request) //nolint:bodyclose // the body is the connection itself
	if err != nil {
		return err
	}
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("the proxy answered %s", reply.Status)
	}
	return conn.SetDeadline(time.Time{})
}

func (a *Agent) connect(ctx context.Context) (*yamux.Session, error) {
	token, err := a.Token()
	if err != nil {
		return nil, err
	}
	header := http.Header{"Authorization": {"Bearer " + token}, "User-Agent": {"argosy-agent/" + version.Version()}}
	for name, values := range a.Header {
		header[name] = values
	}
	header.Set(tokenHeader, token)
	header.Set(helloHeader, encodeHeader(a.hello()))
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	// No redirect is followed: the token goes only to the server that it was given for.
	client := &http.Client{
		Transport: a.Transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	socket, reply, err := websocket.Dial(ctx, strings.TrimRight(a.Server, "/")+Path, //nolint:bodyclose // Dial closes it
		&websocket.DialOptions{HTTPClient: client, HTTPHeader: header, Host: header.Get("Host")})
	if err != nil {
		return nil, handshakeError(reply, err)
	}
	if spoken, _ := strconv.Atoi(reply.Header.Get(protocolHeader)); spoken < oldestProtocol {
		_ = socket.CloseNow()
		return nil, fmt.Errorf("the server speaks protocol %d, and this agent needs at least %d; upgrade the server", spoken, oldestProtocol)
	}
	return yamux.Server(AsConn(socket), sessionConfig())
}

func handshakeError(reply *http.Response, err error) error {
	if reply == nil || reply.Body == nil {
		if cause, ok := errors.AsType[*url.Error](err); ok {
			return cause.Err
		}
		return err
	}
	var problem struct{ Code, Detail string }
	switch {
	case json.NewDecoder(reply.Body).Decode(&problem) == nil && problem.Code != "" && problem.Detail != "":
		return errors.New(problem.Detail)
	case reply.StatusCode/100 == 3:
		return fmt.Errorf("it answered %s; give the final URL as --server, or the header that a sign-in gateway needs as --header", reply.Status)
	}
	return fmt.Errorf("something other than Argosy answered %s; check --server, that the ingress passes WebSockets, and any --header that a gateway needs", reply.Status)
}
