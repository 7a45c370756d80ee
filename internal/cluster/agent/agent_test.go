package agent

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
)

func TestAllowed(t *testing.T) {
	for given, want := range map[string]string{
		"http://Argocd-Server.argocd/": "argocd-server.argocd:443 argocd-server.argocd:80",
		" http://cd.test:8080/argocd ": "cd.test:8080", //nolint:gocritic // the stray spaces are what is tested
		"https://cd.test":              "cd.test:443",
		"https://[::1]:8443":           "[::1]:8443",
		"cd.test":                      "",
		"https://*.test":               "",
		"https://me:password@cd.test":  "",
	} {
		if got, err := Allowed([]string{given}); strings.Join(got, " ") != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q, %v; want %q", given, got, err, want)
		}
	}
}

func TestProtocolsAreAgreedOn(t *testing.T) {
	for stated, want := range map[int]int{0: 0, Protocol: Protocol, Protocol + 1: Protocol} {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, Path, nil)
		request.Header.Set("Upgrade", "websocket")
		request.Header.Set(helloHeader, encodeHeader(fleet.AgentHello{Protocol: stated}))
		if hello, err := HelloOf(request); hello.Protocol != want || (err != nil) != (want == 0) {
			t.Errorf("protocol %d gave %d, %v", stated, hello.Protocol, err)
		}
	}
}

func TestAnUnreadReplyStallsNoOtherStream(t *testing.T) {
	flooding := make(chan struct{})
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for sent := 0; r.URL.Path == "/endless"; sent += 64 << 10 {
			if sent == streamWindow {
				close(flooding)
			}
			if _, err := w.Write(make([]byte, 64<<10)); err != nil {
				return
			}
		}
	}))
	defer upstream.Close()
	tunnels := make(chan *Tunnel, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if tunnel, err := Accept(w, r); err == nil {
			tunnels <- tunnel
		}
	}))
	defer server.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	allow, _ := Allowed([]string{upstream.URL})
	go (&Agent{
		Server: server.URL, Token: func() (string, error) { return "t", nil }, Allow: allow, Log: slog.New(slog.DiscardHandler),
	}).Run(ctx)
	tunnel := <-tunnels
	transport := &http.Transport{DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
		return tunnel.Open(ctx, Target{Address: address})
	}}
	for _, path := range []string{"/endless", "/small", "/small"} {
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, upstream.URL+path, nil)
		reply, err := transport.RoundTrip(request)
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		defer reply.Body.Close()
		<-flooding
	}
}

func TestOnlyPartOfKubernetesIsCarriedAndAsTheAgentItself(t *testing.T) {
	kubernetes := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.Header.Get("Authorization")+r.Header.Get("Impersonate-User"))
	}))
	defer kubernetes.Close()
	address, _ := url.Parse(kubernetes.URL)
	proxy := KubernetesProxy(address, kubernetes.Client().Transport)
	for line, want := range map[string]int{
		"GET /api/v1/namespaces/shop/pods/web-1/log":    http.StatusOK,
		"GET /api/v1/nodes/node-1/proxy/stats/summary":  http.StatusOK,
		"GET /api/v1/nodes/node-1/proxy/pods":           http.StatusForbidden,
		"GET /api/v1/namespaces/shop/secrets":           http.StatusForbidden,
		"GET /api/v1/namespaces/shop/pods/..%2Fsecrets": http.StatusForbidden,
		"DELETE /api/v1/namespaces/shop/pods/web-1":     http.StatusForbidden,
	} {
		method, path, _ := strings.Cut(line, " ")
		request, reply := httptest.NewRequestWithContext(t.Context(), method, path, nil), httptest.NewRecorder()
		request.Header = http.Header{"Authorization": {"Bearer other"}, "Impersonate-User": {"other"}}
		proxy.ServeHTTP(reply, request)
		if reply.Code != want || strings.Contains(reply.Body.String(), "other") {
			t.Errorf("%s gave %d %s", line, reply.Code, reply.Body)
		}
	}
}

// nodes/proxy lets its holder run commands in pods too.
func TestTheManifestGrantsWaysIntoPodsOnlyWhenAsked(t *testing.T) {
	for _, install := range []api.Install{{}, {Shell: true}, {Kubelet: true}} {
		install.Server, install.Image, install.Allow = "https://argosy.test", `registry.test/argosy:"1`, []string{"http://cd.test/"}
		if err := CheckInstall(&install); err != nil {
			t.Fatal(err)
		}
		manifest, err := Manifest(&install, "token")
		if err != nil || strings.Contains(manifest, "pods/exec") != install.Shell ||
			strings.Contains(manifest, "nodes/proxy") != install.Kubelet {
			t.Errorf("with %+v: %v\n%s", install, err, manifest)
		}
		for document := range strings.SplitSeq(manifest, "---\n") {
			if err := yaml.Unmarshal([]byte(document), new(any)); err != nil {
				t.Error(err)
			}
		}
	}
}
