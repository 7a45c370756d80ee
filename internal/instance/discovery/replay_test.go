package discovery_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
)

func TestALargeFirstImportIsWholeWhateverItsStreamBrings(t *testing.T) {
	const crowd = 1000
	const stray = `{"result":{"type":"ADDED","application":{"metadata":{"name":"since-deleted","namespace":"argocd"}}}}` + "\n"
	for name, c := range map[string]struct {
		replay string
		lists  int // with the connection test, and the names
	}{"the true stream": {"", 2}, "one that is cut after a deleted application": {stray + `{"result":`, 3}} {
		t.Run(name, func(t *testing.T) {
			argo := StartArgo(t, sim.Options{})
			argo.Crowd(crowd)
			target, _ := url.Parse(argo.URL)
			proxy := httputil.NewSingleHostReverseProxy(target)
			front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if c.replay != "" && r.URL.RequestURI() == sim.WatchPath {
					_, _ = io.WriteString(w, c.replay)
				} else {
					proxy.ServeHTTP(w, r)
				}
			}))
			t.Cleanup(front.Close)
			argosy := Start(t)
			if err := argosy.Add("eu", front.URL, argo.Token(sim.Viewer), rarelyListed); err != nil {
				t.Fatal(err)
			}
			if instance := argosy.AwaitInstance("eu", fleet.Connected); instance.Services != crowd || instance.Imported != crowd ||
				instance.Expected != 0 {
				t.Errorf("got %+v", instance)
			}
			if runs, lists := len(argosy.Runs(sim.CrowdName(0))), argo.Requests(sim.ListPath); runs != 10 || lists != c.lists {
				t.Errorf("got %d runs, by %d lists", runs, lists)
			}
		})
	}
}
