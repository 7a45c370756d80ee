package handler_test

import (
	"net/http"
	"testing"

	. "argosy.example/argosy/internal/server/servertest"
)

func TestNoRedirectLeavesTheSubPath(t *testing.T) {
	argosy := Start(t, func(a *Argosy) { a.Options.PublicURL = "https://ops.example/tools/argosy" })
	for path, want := range map[string]string{
		"/tools/argosy": "/tools/argosy/", "/tools/argosy?a=b": "/tools/argosy/?a=b", "/tools/argosy//services": "/tools/argosy/services",
		"/tools/argosy/": "", "/tools/argosy/services/a%2Fb": "",
	} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, argosy.URL+path, nil)
		reply, err := argosy.HTTP.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		if _ = reply.Body.Close(); reply.Header.Get("Location") != want {
			t.Errorf("%s leads to %q", path, reply.Header.Get("Location"))
		}
	}
}
