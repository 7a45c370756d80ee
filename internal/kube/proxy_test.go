package kube

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"k8s.io/client-go/rest"
)

// net/http reads these variables once, and never uses a proxy for the other tests' loopback servers.
func TestMain(m *testing.M) {
	if errors.Join(os.Setenv("HTTPS_PROXY", "http://proxy.test:3128"), os.Setenv("NO_PROXY", "other.test")) != nil {
		os.Exit(1)
	}
	m.Run()
}

func TestAPodsOwnClusterIsNotReachedThroughTheProxy(t *testing.T) {
	for want, transportOf := range map[string]func(*rest.Config) (*url.URL, http.RoundTripper, error){
		"dialled kubernetes.test:443": DirectTransport,
		"dialled proxy.test:3128":     Transport,
	} {
		address, transport, err := transportOf(&rest.Config{Host: "https://kubernetes.test", Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			return nil, errors.New("dialled " + address)
		}})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := New("edge", address, transport).Facts(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
