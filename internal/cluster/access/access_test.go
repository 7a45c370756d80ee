package access_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/cluster/agent"
	"argosy.example/argosy/internal/cluster/agent/agenttest"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
	"argosy.example/argosy/internal/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func viaAgent(c *api.InstanceChange) { c.ViaAgent, c.Cluster = new(true), new("edge") }

func TestAnInstanceBehindAnAgentOutlivesBothEnds(t *testing.T) {
	argosy, argo := Start(t), StartArgo(t, sim.Options{})
	argo.Add(sim.App("web"))
	Refused(t, argosy.Add("eu", argo.URL, argo.Token(sim.Viewer), viaAgent), fleet.Invalid, "has no agent")
	running := agenttest.New(t, argosy.URL, agenttest.AddCluster(argosy, "edge"), argo.URL)
	stop := agenttest.Run(t, running)
	if seen := agenttest.Await(t, argosy, "edge", fleet.AgentConnected).Agent; seen.Protocol != agent.Protocol || seen.Kubernetes {
		t.Errorf("the agent reads %+v", seen)
	}
	argosy.Connect("eu", argo, sim.Viewer, viaAgent)

	stop()
	agenttest.Await(t, argosy, "edge", fleet.AgentLost)
	argosy.AwaitInstance("eu", fleet.Unreachable)
	if got := argosy.Refresh("eu").Error; !strings.Contains(got, "its agent is not connected") || argosy.Names("") != "web" {
		t.Errorf("got %q, and the services %q", got, argosy.Names(""))
	}
	argo.Add(sim.App("api"))
	agenttest.Run(t, running)
	argosy.AwaitNames("", "api web")

	argosy.Options.Listen = strings.TrimPrefix(argosy.URL, "http://")
	argosy.Stop()
	argo.Add(sim.App("db"))
	argosy.Restart()
	argosy.AwaitNames("", "api db web")
}

func TestALostAgentDoesNotNameItsClusterToAStagingUser(t *testing.T) {
	argosy, argo := Start(t), StartArgo(t, sim.Options{})
	web := sim.App("web")
	web.Spec.Destination = sim.Destination{Name: "stage", Namespace: "shop"}
	argo.Add(web)
	running := agenttest.New(t, argosy.URL, agenttest.AddCluster(argosy, "edge"), argo.URL)
	stop := agenttest.Run(t, running)
	agenttest.Await(t, argosy, "edge", fleet.AgentConnected)
	argosy.Connect("eu", argo, sim.Operator, viaAgent)
	token := Must[api.CreatedToken](argosy, http.MethodPost, "/tokens", fleet.APIToken{
		Name: "dev", Role: "viewer", Limit: fleet.Limit{Clusters: []string{"stage"}},
	})
	limited, _ := client.New(argosy.URL, token.Token)
	defer limited.HTTP.CloseIdleConnections()
	tells := func(path string) (string, bool) {
		reply, err := client.Get[any](t.Context(), limited, path, nil)
		said := fmt.Sprint(reply, err)
		if strings.Contains(said, "edge ") {
			t.Fatalf("%s gives %s", path, said)
		}
		return said, strings.Contains(said, "is not connected")
	}

	stop()
	for _, path := range []string{"/instances/eu", "/services/eu/argocd/web/manifests"} {
		Eventually(t, path+" to give the cause", func() (string, bool) { return tells(path) })
	}
	agenttest.Run(t, running)
	Eventually(t, "the gap in the history to give the cause", func() (string, bool) { return tells("/runs") })
}

func TestARevokedAgentsInstanceReadsUnreachable(t *testing.T) {
	argosy, argo := Start(t), StartArgo(t, sim.Options{})
	argo.Add(sim.App("web"))
	running := agenttest.New(t, argosy.URL, agenttest.AddCluster(argosy, "edge"), argo.URL)
	stop := agenttest.Run(t, running)
	agenttest.Await(t, argosy, "edge", fleet.AgentConnected)
	argosy.Connect("eu", argo, sim.Viewer, viaAgent, func(c *api.InstanceChange) { c.RefreshSeconds = new(int64(3600)) })
	agenttest.AddCluster(argosy, "other")
	Refused(t, argosy.Do(t.Context(), http.MethodPatch, "/instances/eu", nil, api.InstanceChange{Cluster: new("other")}, nil),
		fleet.Invalid, "the agent", "needs the token again")

	// After a return the watch has yet to bring a line, so its end alone brings no list.
	stop()
	argosy.AwaitInstance("eu", fleet.Unreachable)
	agenttest.Run(t, running)
	argosy.AwaitInstance("eu", fleet.Connected)
	if err := argosy.Do(t.Context(), http.MethodDelete, "/clusters/edge/token", nil, nil, nil); err != nil {
		t.Fatal(err)
	}
	argosy.AwaitInstance("eu", fleet.Unreachable)
	if argosy.Names("") != "web" {
		t.Errorf("the services are %q", argosy.Names(""))
	}
}

func TestTheAgentDialsOnlyWhatItAllows(t *testing.T) {
	argosy, allowed, other := Start(t), StartArgo(t, sim.Options{}), StartArgo(t, sim.Options{})
	agenttest.Run(t, agenttest.New(t, argosy.URL, agenttest.AddCluster(argosy, "edge"), allowed.URL))
	agenttest.Await(t, argosy, "edge", fleet.AgentConnected)
	Refused(t, argosy.Add("eu", other.URL, other.Token(sim.Viewer), viaAgent), fleet.Invalid, "not allowed", "--allow")
	if n := other.Requests(""); n != 0 {
		t.Errorf("%d requests got through", n)
	}
}

func TestATokenOpensItsTunnelAndNothingElse(t *testing.T) {
	argosy := Start(t)
	token := agenttest.AddCluster(argosy, "edge")
	agenttest.AddCluster(argosy, "other")
	asAgent, _ := client.New(argosy.URL, token)
	Refused(t, asAgent.Do(t.Context(), http.MethodGet, "/services", nil, nil, nil), fleet.Unauthenticated)
	Refused(t, argosy.Do(t.Context(), http.MethodGet, "/agent", nil, nil, nil), fleet.Unauthenticated)
	Refused(t, argosy.Do(t.Context(), http.MethodGet, "/agent/forward", nil, nil, nil), fleet.Unauthenticated)
	assertNotStored(t, argosy, token)

	running, attempts := agenttest.New(t, argosy.URL, ""), atomic.Int32{}
	running.Token = func() (string, error) { attempts.Add(1); return token, nil }
	agenttest.Run(t, running)
	agenttest.Await(t, argosy, "edge", fleet.AgentConnected)
	agenttest.Await(t, argosy, "other", fleet.AgentWaiting)
	before := attempts.Load()
	agenttest.NewToken(argosy, "edge")
	Eventually(t, "the old token to be cut off, and refused", func() (int32, bool) { return attempts.Load(), attempts.Load() > before+1 })
	if state := Get[fleet.Cluster](argosy, "/clusters/edge").Agent.State; state != fleet.AgentWaiting {
		t.Errorf("the agent is %s", state)
	}
}

func assertNotStored(t *testing.T, argosy *Argosy, secret string) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(argosy.Options.DataDir, "argosy.db*"))
	if len(files) == 0 {
		t.Fatal("found no database")
	}
	for _, file := range files {
		if data, _ := os.ReadFile(file); bytes.Contains(data, []byte(secret)) {
			t.Errorf("%s holds the secret", file)
		}
	}
}

func TestAnAgentGetsThroughAProxyAndAGateway(t *testing.T) {
	argosy := Start(t)
	token := agenttest.AddCluster(argosy, "edge")
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Host != "argosy.test:80" || r.Header.Get("Proxy-Authorization") == "" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		upstream, err := http.DefaultTransport.(*http.Transport).DialContext(r.Context(), "tcp", strings.TrimPrefix(argosy.URL, "http://"))
		if conn, _, _ := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
			agent.Join(conn, upstream)
		}
	}))
	defer proxy.Close()
	address, _ := url.Parse(proxy.URL)
	address.User = url.UserPassword("agent", "password")
	running := agenttest.New(t, "http://argosy.test", token)
	running.Transport, _ = agent.NewTransport(running.Server, nil, http.ProxyURL(address))
	running.Header = http.Header{"Authorization": {"Basic for-the-gateway"}}
	defer agenttest.Run(t, running)()
	agenttest.Await(t, argosy, "edge", fleet.AgentConnected)
}

func TestAReplicaUsesAnothersTunnel(t *testing.T) {
	database := storetest.PostgresURL(t)
	onPostgres := func(a *Argosy) { a.Options.DatabaseURL = database }
	holder, other, argo := Start(t, onPostgres), Start(t, onPostgres), StartArgo(t, sim.Options{})
	argo.Add(sim.App("web"))
	token := agenttest.AddCluster(other, "edge")
	agenttest.Run(t, agenttest.New(t, holder.URL, token, argo.URL))
	agenttest.Await(t, other, "edge", fleet.AgentConnected)
	Refused(t, other.Add("eu", holder.URL, "token", viaAgent), fleet.Invalid, "not allowed")
	other.Connect("eu", argo, sim.Viewer, viaAgent)
	if pods := Get[api.List[fleet.Pod]](other, other.Path("web")+"/pods"); pods.Total == 0 {
		t.Error("no pods came through the other replica")
	}
	holder.Stop()
	agenttest.Run(t, agenttest.New(t, other.URL, token, argo.URL))
	argo.Add(sim.App("api"))
	other.AwaitNames("", "api web")
}

func kubeconfig(server, cluster, user string) string {
	return "\ufeffapiVersion: v1\r\nkind: Config\r\nclusters: [{name: c, cluster: {server: '" + server + "', " + cluster + "}}]\r\n" +
		"users: [{name: u, user: {" + user + "}}]\r\ncontexts: [{name: x, context: {cluster: c, user: u}}]\r\n"
}

func TestAKubeconfigMayNotRunProgramsOrReadFiles(t *testing.T) {
	argosy := Start(t)
	for entry, content := range map[string]string{
		"exec":                  kubeconfig("https://k8s.test", "", "exec: {command: aws, apiVersion: client.authentication.k8s.io/v1}"),
		"auth-provider":         kubeconfig("https://k8s.test", "", "auth-provider: {name: oidc}"),
		"tokenFile":             kubeconfig("https://k8s.test", "", "tokenFile: token"),
		"client-certificate":    kubeconfig("https://k8s.test", "", "client-certificate: me.crt"),
		"client-key":            kubeconfig("https://k8s.test", "", "client-key: me.key"),
		"certificate-authority": kubeconfig("https://k8s.test", "certificate-authority: ca.crt", ""),
		"not a kubeconfig":      "token: [",
		"larger than":           strings.Repeat("#", 600<<10),
	} {
		Refused(t, argosy.Do(t.Context(), http.MethodPost, "/clusters", nil, api.NewCluster{Name: "edge", Kubeconfig: content}, nil),
			fleet.Invalid, entry)
	}
	if clusters := Get[api.List[fleet.Cluster]](argosy, "/clusters"); clusters.Total != 0 {
		t.Errorf("saved %+v", clusters)
	}
}

func TestAKubeconfigIsEncryptedUsedAndSuggestsAMapping(t *testing.T) {
	const secret = "the-kubeconfig-token"
	kubernetes := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+secret {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.WriteString(w, `{"gitVersion": "v1.34.1", "items": [{"spec": {"providerID": "gce://p/z/n"}, "metadata": {"labels": {"topology.kubernetes.io/region": "north-1"}}}]}`)
	}))
	defer kubernetes.Close()
	argosy, argo := Start(t), StartArgo(t, sim.Options{})
	Must[fleet.Cluster](argosy, http.MethodPost, "/clusters", api.NewCluster{
		Name: "edge", Kubeconfig: kubeconfig(kubernetes.URL, "insecure-skip-tls-verify: true", "token: "+secret),
	})
	cluster := Eventually(t, "the cluster's facts", func() (fleet.Cluster, bool) {
		cluster := Get[fleet.Cluster](argosy, "/clusters/edge")
		return cluster, cluster.Nodes != nil
	})
	if cluster.Reach != fleet.ReachKubeconfig || cluster.KubernetesVersion != "v1.34.1" || cluster.Provider != "gce" ||
		cluster.Region != "north-1" || *cluster.Nodes != 1 || *cluster.ReadyNodes != 0 {
		t.Errorf("got %+v", cluster)
	}
	assertNotStored(t, argosy, secret)

	argo.AddCluster(sim.Cluster{Name: "another-name", Server: kubernetes.URL})
	argosy.Connect("eu", argo, sim.Operator)
	if got := Get[api.List[fleet.InstanceDestination]](argosy, "/instances/eu/destinations").Items[0]; got.Suggestion != "edge" {
		t.Errorf("got %+v", got)
	}
}
