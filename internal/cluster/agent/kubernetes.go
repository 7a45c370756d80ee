package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"
)

// carried is all that the server may ask of the cluster, whatever the service account could do. The
// right to read a kubelet's statistics would otherwise open the whole kubelet.
var carried = regexp.MustCompile(strings.ReplaceAll(`^(`+
	`GET /version|GET /api/v1/nodes|GET /api/v1/nodes/NAME/proxy/stats/summary|`+
	`GET /api/v1/namespaces/NAME/(events|pods|pods/NAME|pods/NAME/log|pods/NAME/exec)|`+
	`GET /apis/metrics\.k8s\.io/v1beta1(/namespaces/NAME)?/pods|`+
	`POST /apis/authorization\.k8s\.io/v1/selfsubjectaccessreviews)$`, "NAME", `[a-z0-9][a-z0-9.-]*`))

// passedHeaders leaves out credentials and impersonation: the agent acts only as itself.
var passedHeaders = []string{
	"Accept", "Accept-Encoding", "Content-Type", "User-Agent", "Connection", "Upgrade",
	"Sec-Websocket-Key", "Sec-Websocket-Version", "Sec-Websocket-Protocol",
}

// KubernetesProxy serves the part of a cluster's API that Argosy uses, with the transport's credentials.
func KubernetesProxy(api *url.URL, transport http.RoundTripper) http.Handler {
	proxy := &httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(api)
			header := http.Header{}
			for _, name := range passedHeaders {
				if values := r.Out.Header[name]; values != nil {
					header[name] = values
				}
			}
			r.Out.Header = header
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			writeStatus(w, http.StatusBadGateway, fmt.Sprintf("the agent cannot reach its cluster's API (%s)", err))
		},
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !carried.MatchString(r.Method + " " + r.URL.EscapedPath()) {
			writeStatus(w, http.StatusForbidden, "the agent does not carry "+r.Method+" "+r.URL.EscapedPath())
			return
		}
		proxy.ServeHTTP(w, r)
	})
}

func writeStatus(w http.ResponseWriter, code int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(map[string]any{"kind": "Status", "code": code, "message": message}) // the server has gone
}

// serveOne answers HTTP on one connection, until that is closed.
func serveOne(ctx context.Context, conn net.Conn, handler http.Handler) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	listener := &oneListener{conn: closeNotifier{conn, cancel}, closed: ctx.Done()}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, BaseContext: func(net.Listener) context.Context { return ctx }}
	_ = server.Serve(listener) // it always ends with the listener's error
}

type closeNotifier struct {
	net.Conn
	notify func()
}

func (c closeNotifier) Close() error {
	defer c.notify()
	return c.Conn.Close()
}

type oneListener struct {
	conn   net.Conn
	once   sync.Once
	closed <-chan struct{}
}

func (l *oneListener) Accept() (conn net.Conn, _ error) {
	l.once.Do(func() { conn = l.conn })
	if conn != nil {
		return conn, nil
	}
	<-l.closed
	return nil, net.ErrClosed
}

func (l *oneListener) Close() error   { return nil }
func (l *oneListener) Addr() net.Addr { return l.conn.LocalAddr() }
