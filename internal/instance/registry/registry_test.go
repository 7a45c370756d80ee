package registry_test

import (
	"bufio"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestAFailedTestNamesItsCauseAndSavesNothing(t *testing.T) {
	argosy, argo := Start(t), StartArgo(t, sim.Options{})
	argo.Add(sim.App("web"))
	viewer := argo.Token(sim.Viewer)
	closed := httptest.NewServer(nil)
	closed.Close()
	selfSigned := httptest.NewTLSServer(argo)
	defer selfSigned.Close()
	var leaks atomic.Int32
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { leaks.Add(1) })
	const unreachable = "Could not reach this Argo CD URL"
	for _, c := range []struct{ url, token, begins, says string }{
		{"cd.example", viewer, "The URL must start with http:// or https://", ""},
		{closed.URL, viewer, unreachable, "refused"},
		{selfSigned.URL, viewer, unreachable, "certificate"},
		{strings.Replace(argo.URL, "http", "https", 1), viewer, unreachable, "Try http://"},
		{argo.URL + "/wrong", viewer, unreachable, "not an Argo CD"},
		{serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>Hello") }), viewer, unreachable, "not an Argo CD"},
		{serve(t, http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP), viewer, unreachable, elsewhere},
		{argo.URL, "garbage", "Token was rejected", "generate-token"},
		{argo.URL, argo.TokenUntil(sim.Viewer, time.Now().Add(-time.Hour)), "Token was rejected", "expired"},
		{argo.URL, argo.Token(sim.Nobody), "Insufficient permissions", "p, nobody, applications, get, */*, allow"},
	} {
		err := argosy.Add("eu", c.url, c.token)
		if Refused(t, err, fleet.Invalid, c.says); !strings.HasPrefix(err.Error(), c.begins) || strings.Contains(err.Error(), c.token) {
			t.Errorf("%s: got %v", c.url, err)
		}
	}
	if instances, clusters := Get[api.List[fleet.Instance]](argosy, "/instances"), Get[api.List[fleet.Cluster]](argosy, "/clusters"); instances.Total+clusters.Total != 0 || leaks.Load() != 0 {
		t.Errorf("saved %+v and %+v; %d requests went elsewhere", instances, clusters, leaks.Load())
	}
}

func TestAnEmptyServerAndALimitedTokenAreAccepted(t *testing.T) {
	argosy, argo := Start(t), StartArgo(t, sim.Options{})
	argosy.Connect("empty", argo, sim.Viewer)
	team := sim.App("api")
	team.Spec.Project = "team-a"
	argo.Add(sim.App("web"), team)
	argo.SetPolicy("team", "p, team, applications, get, team-a/*, allow")
	argosy.Connect("limited", argo, "team")
	argosy.AwaitNames("instance=limited", "api")
	argo.DeleteUnseen("api")
	if instance := argosy.Refresh("limited"); instance.State != fleet.Connected || instance.Services != 0 {
		t.Errorf("a limited token's last application was deleted: %+v", instance)
	}
}

func TestRightsAndWarnings(t *testing.T) {
	argosy, argo := Start(t), StartArgo(t, sim.Options{})
	for name, token := range map[string]string{"admin": argo.Token(sim.Admin), "viewer": argo.TokenUntil(sim.Viewer, time.Now().Add(13*24*time.Hour)), "operator": argo.TokenUntil(sim.Operator, time.Now().Add(15*24*time.Hour))} {
		if err := argosy.Add(name, argo.URL, token); err != nil {
			t.Fatal(err)
		}
	}
	for name, want := range map[string]string{"admin": "[This is an admin token", "viewer": "[The token expires on", "operator": "[]"} {
		if got := fmt.Sprint(argosy.AwaitInstance(name, fleet.Connected).Warnings); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s", name, got)
		}
	}
	viewer := argosy.AwaitInstance("viewer", fleet.Connected)
	if read, logs := viewer.Rights[0], viewer.Rights[1]; !read.Allowed || logs.Allowed || logs.Policy != "p, viewer, logs, get, */*, allow" || viewer.Version != "v3.5.1" {
		t.Errorf("got %+v", viewer.ServerIdentity)
	}
}

// bothSchemes answers TLS and plain HTTP on one port, as argocd-server does.
type bothSchemes struct {
	net.Listener
	config *tls.Config
}

type peeked struct {
	net.Conn
	reader *bufio.Reader
}

func (c peeked) Read(p []byte) (int, error) { return c.reader.Read(p) }

func (l bothSchemes) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	buffered := peeked{conn, bufio.NewReader(conn)}
	if first, _ := buffered.reader.Peek(1); string(first) == "\x16" {
		return tls.Server(buffered, l.config), nil
	}
	return buffered, nil
}

func TestRedirectToHTTPSWithACAAHeaderAndASubPath(t *testing.T) {
	argosy, argo := Start(t), StartArgo(t, sim.Options{RootPath: "/argocd"})
	argo.Add(sim.App("web"))
	certified := httptest.NewTLSServer(nil)
	defer certified.Close()
	gateway := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.TLS == nil:
			http.Redirect(w, r, "https://"+r.Host+r.RequestURI, http.StatusTemporaryRedirect)
		case r.Header.Get("X-Gate") != "planted":
			http.Error(w, "no", http.StatusForbidden)
		default:
			argo.ServeHTTP(w, r)
		}
	}))
	gateway.Listener = bothSchemes{gateway.Listener, certified.TLS}
	gateway.Start()
	defer gateway.Close()
	defer argosy.Stop()
	ca := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certified.Certificate().Raw}))
	err := argosy.Add("eu", " "+gateway.URL+"/argocd/ ", argo.Token(sim.Viewer)+"\r\n", func(c *api.InstanceChange) {
		c.CA, c.Headers = &ca, &map[string]string{"x-gate": " planted"}
	})
	if err != nil {
		t.Fatal(err)
	}
	argosy.AwaitNames("", "web")
	updated := Must[fleet.Instance](argosy, http.MethodPatch, "/instances/eu", map[string]any{"insecure": true, "token": fleet.Redacted, "headers": map[string]string{"X-Gate": fleet.Redacted}})
	if updated.Token != fleet.Redacted || updated.Headers["X-Gate"] != fleet.Redacted || argosy.Refresh("eu").State != fleet.Connected {
		t.Errorf("got %+v", updated)
	}
	err = argosy.Do(t.Context(), http.MethodPatch, "/instances/eu", nil, map[string]any{"url": argo.URL, "token": argo.Token(sim.Viewer)}, nil)
	Refused(t, err, fleet.Invalid, "headers again")
}

func TestAStoredTokenNeverGoesToAChangedURL(t *testing.T) {
	argosy, argo, other := Start(t), StartArgo(t, sim.Options{}), StartArgo(t, sim.Options{})
	argosy.Connect("eu", argo, sim.Viewer)
	Refused(t, argosy.Do(t.Context(), http.MethodPatch, "/instances/eu", nil, map[string]any{"url": other.URL}, nil), fleet.Invalid, "needs the token again")
	Refused(t, argosy.Do(t.Context(), http.MethodPost, "/instance-tests", nil, map[string]any{"name": "eu", "url": other.URL}, nil), fleet.Invalid, "needs the token again")
	Refused(t, argosy.Do(t.Context(), http.MethodPatch, "/instances/eu", nil, map[string]any{"token": "garbage"}, nil), fleet.Invalid, "Token was rejected")
	if other.Requests("*") != 0 || argosy.Refresh("eu").State != fleet.Connected {
		t.Error("a refused update must reach no other server, and change nothing")
	}
}

func TestTheConfigFileOwnsItsInstances(t *testing.T) {
	argo, dir := StartArgo(t, sim.Options{}), t.TempDir()
	argo.Add(sim.App("web"), sim.App("api"))
	put := func(name, content string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	first := argo.Token(sim.Viewer)
	put("token", first)
	put("argosy.toml", `[providers.eu]
type = "argocd"
name = "Europe"
config = { server_url = "${CD}", token_file = "token", organizations = " ACME ,", selected_items = "Web" }
`)
	argosy := Start(t, func(a *Argosy) {
		a.Options.ConfigFile, a.Env["CD"] = filepath.Join(dir, "argosy.toml"), argo.URL
	})
	if instance := argosy.AwaitInstance("eu", fleet.Connected); !instance.FromFile || instance.Title != "Europe" || argosy.Names("") != "web" {
		t.Fatalf("got %+v", instance)
	}
	Refused(t, argosy.Do(t.Context(), http.MethodDelete, "/instances/eu", nil, nil, nil), fleet.Conflict, "config file")
	argo.RevokeToken(first)
	if instance := argosy.Refresh("eu"); instance.State != fleet.Rejected {
		t.Fatalf("got %+v", instance)
	}
	put("token", argo.Token(sim.Viewer))
	if instance := argosy.Refresh("eu"); instance.State != fleet.Connected {
		t.Fatalf("after the rotation: %+v", instance)
	}
	put("argosy.toml", "")
	argosy.Restart()
	if argosy.Names("") != "" || len(argosy.Runs("web")) != 1 {
		t.Error("an instance that left the file must go, and its runs stay")
	}
}

func TestTheArgoCDVariablesConnect(t *testing.T) {
	argo := StartArgo(t, sim.Options{})
	argo.Add(sim.App("web"))
	secure := httptest.NewTLSServer(argo)
	t.Cleanup(secure.Close)
	argosy := Start(t, func(a *Argosy) {
		a.Env["ARGOCD_SERVER"], a.Env["ARGOCD_AUTH_TOKEN"], a.Env["ARGOCD_OPTS"] = secure.Listener.Addr().String(), argo.Token(sim.Viewer), "--grpc-web --insecure"
	})
	argosy.AwaitNames("instance=argocd", "web")
	argosy.Restart()
	if instances := Get[api.List[fleet.Instance]](argosy, "/instances"); instances.Total != 1 {
		t.Errorf("a second start gave %+v", instances)
	}
}

func TestClustersEnvironmentsAndNotes(t *testing.T) {
	argosy, argo := Start(t), StartArgo(t, sim.Options{})
	argo.AddCluster(sim.Cluster{Name: "live", Server: "https://live.example", Labels: map[string]string{"tier": "prod"}})
	byName, byServer := sim.App("by-name"), sim.App("by-server")
	byName.Spec.Destination, byServer.Spec.Destination = sim.Destination{Name: "live", Namespace: "shop"}, sim.Destination{Server: "https://live.example", Namespace: "shop"}
	argo.Add(byName, byServer)
	environments := func() []fleet.Environment {
		return Get[api.List[fleet.Environment]](argosy, "/environments").Items
	}

	argosy.Connect("eu", argo, sim.Viewer)
	if warnings := fmt.Sprint(argosy.AwaitInstance("eu", fleet.Connected).Warnings); len(environments()) != 2 || !strings.Contains(warnings, "p, viewer, clusters, get, *, allow") {
		t.Fatalf("without the right: %+v, %s", environments(), warnings)
	}
	Must[fleet.Instance](argosy, http.MethodPatch, "/instances/eu", map[string]any{"token": argo.Token(sim.Operator)})
	argosy.Refresh("eu")
	joined := environments()
	if len(joined) != 1 || joined[0].Cluster != "live" || joined[0].Type != fleet.TypeStaging || !joined[0].Unclassified || joined[0].Project != "Argo CD Integration" {
		t.Fatalf("with the right: %+v", joined)
	}
	Must[fleet.Instance](argosy, http.MethodPatch, "/instances/eu", map[string]any{"productionLabel": "tier=prod"})
	if got := environments()[0]; got.Type != fleet.TypeProduction {
		t.Fatalf("by label: %+v", got)
	}

	Must[fleet.Environment](argosy, http.MethodPut, "/environments/"+joined[0].ID, fleet.EnvironmentNote{Description: "The shop", Labels: map[string]string{"team": "a"}})
	Must[fleet.Cluster](argosy, http.MethodPost, "/clusters", api.NewCluster{Name: "trial"})
	Must[any](argosy, http.MethodPut, "/instances/eu/destinations", api.Mapping{Destination: "live", Cluster: "trial"})
	Refused(t, argosy.Do(t.Context(), http.MethodDelete, "/clusters/trial", nil, nil, nil), fleet.Conflict, "mapped to it")
	argo.DeleteUnseen("by-name")
	argo.DeleteUnseen("by-server")
	if argosy.Refresh("eu"); len(environments()) != 0 {
		t.Fatal("an environment goes with its last service")
	}
	argo.Add(byServer)
	argosy.Refresh("eu")
	if got := environments()[0]; got.Cluster != "trial" || got.Type != fleet.TypeStaging || got.Description != "The shop" || got.Labels["team"] != "a" {
		t.Errorf("after a mapping and a return: %+v", got)
	}
}
