package config_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/cluster/agent/agenttest"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
	"argosy.example/argosy/internal/store"
	"argosy.example/argosy/internal/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

const (
	edgeToken = "0123456789abcdef0123456789abcdef"
	declared  = `
mappings = { "https://live.example" = "edge" }
[clusters.hub]
production = false
[clusters.edge]
production = true
agent_token_file = "token"
kubeconfig_file = "kubeconfig"
[alerts.broken]
when = "degraded"
webhook = "http://127.0.0.1:1/hook"
`
	kubeconfig = `{"clusters": [{"name": "c", "cluster": {"server": "https://127.0.0.1:1"}}], "users": [{"name": "u", "user": {"token": "t"}}],
		"contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}]}`
)

// startDeclaring serves an instance whose one service, web, is on the destination "live".
// declare restarts the server with more text after that instance's.
func startDeclaring(t *testing.T, options store.Options) (argosy *Argosy, declare func(more string)) {
	argo, web := StartArgo(t, sim.Options{}), sim.App("web")
	argo.AddCluster(sim.Cluster{Name: "live", Server: "https://live.example"})
	web.Spec.Destination = sim.Destination{Name: "live", Namespace: "shop"}
	argo.Add(web)
	dir := t.TempDir()
	write := func(name, content string) string {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	write("token", edgeToken+"\r\n")
	write("kubeconfig", kubeconfig)
	instance := fmt.Sprintf("[providers.eu]\ntype = 'argocd'\ncluster = 'hub'\nserver_url = %q\ntoken = %q\n",
		argo.URL, argo.Token(sim.Operator))
	argosy = Start(t, func(a *Argosy) {
		a.Options.DatabaseURL, a.Options.ConfigFile = options.DatabaseURL, write("argosy.toml", instance)
	})
	argosy.AwaitInstance("eu", fleet.Connected)
	return argosy, func(more string) {
		write("argosy.toml", instance+more)
		argosy.Restart()
	}
}

func clusters(argosy *Argosy) string {
	var all []string
	for _, c := range Get[api.List[fleet.Cluster]](argosy, "/clusters").Items {
		all = append(all, fmt.Sprintf("%s %s %s %d", c.Name, c.Class, c.Reach, c.Services))
	}
	return strings.Join(all, ", ")
}

func rules(argosy *Argosy) string {
	var all []string
	for _, rule := range Get[api.List[fleet.Rule]](argosy, "/alert-rules").Items {
		all = append(all, fmt.Sprint(rule.Name, " ", rule.When, " ", rule.FromFile))
	}
	return strings.Join(all, ", ")
}

var changes = []struct {
	method, path string
	body         any
}{
	{http.MethodPatch, "/clusters/edge", map[string]any{"production": false}},
	{http.MethodPatch, "/clusters/edge", map[string]any{"kubeconfig": ""}},
	{http.MethodPost, "/clusters/edge/token", nil},
	{http.MethodDelete, "/clusters/edge/token", nil},
	{http.MethodPut, "/instances/eu/destinations", api.Mapping{Destination: "live", Cluster: "hub"}},
	{http.MethodDelete, "/clusters/edge", nil},
	{http.MethodDelete, "/alert-rules/broken", nil},
}

func TestDeclaredThingsComeAndGoWithTheFile(t *testing.T) {
	storetest.EachDatabase(t, func(t *testing.T, options store.Options) {
		argosy, declare := startDeclaring(t, options)
		expect := func(wantClusters, wantRules string) {
			t.Helper()
			if got := clusters(argosy) + "; " + rules(argosy); got != wantClusters+"; "+wantRules {
				t.Fatalf("\n got %s\nwant %s; %s", got, wantClusters, wantRules)
			}
		}
		Must[any](argosy, http.MethodPost, "/alert-rules", fleet.Rule{Name: "mine", When: "degraded", FromFile: true})
		Must[any](argosy, http.MethodPut, "/instances/eu/destinations", api.Mapping{Destination: "live", Cluster: "hub"})
		runs := len(argosy.Runs("web"))

		declare(declared)
		expect("edge production kubeconfig 1, hub staging none 0", "broken degraded true, mine degraded false")
		for _, change := range changes {
			Refused(t, argosy.Do(t.Context(), change.method, change.path, nil, change.body, nil), fleet.Conflict, "config file")
		}
		stop := agenttest.Run(t, agenttest.New(t, argosy.URL, edgeToken))
		agenttest.Await(t, argosy, "edge", fleet.AgentConnected)
		stop()

		// The file leaves the token of hub to the API, and so does a restart.
		agenttest.NewToken(argosy, "hub")
		declare(strings.NewReplacer("degraded", "out-of-sync", `kubeconfig_file = "kubeconfig"`, "").Replace(declared))
		expect("edge production agent 1, hub staging agent 0", "broken out-of-sync true, mine degraded false")
		if edge := Get[fleet.Cluster](argosy, "/clusters/edge"); edge.Agent.State == fleet.AgentWaiting {
			t.Error("a restart with the same token forgot the agent")
		}

		declare("")
		expect("hub unclassified agent 0, live unclassified none 1", "mine degraded false")
		if got := len(argosy.Runs("web")); got != runs || runs == 0 {
			t.Errorf("web had %d runs, and has %d", runs, got)
		}
	})
}

func TestWithNoFileDeclaredThingsStayAndCanBeChanged(t *testing.T) {
	argosy, declare := startDeclaring(t, store.Options{})
	declare(declared)
	argosy.Options.ConfigFile = ""
	argosy.Restart()
	if got := clusters(argosy); got != "edge production kubeconfig 1, hub staging none 0" {
		t.Errorf("got %s", got)
	}
	for _, change := range changes {
		if err := argosy.Do(t.Context(), change.method, change.path, nil, change.body, nil); err != nil {
			t.Errorf("%s %s: %v", change.method, change.path, err)
		}
	}
}

func TestADeclaredClusterIsMarkedAndOutranksTheReconciler(t *testing.T) {
	storetest.EachDatabase(t, func(t *testing.T, options store.Options) {
		argosy, declare := startDeclaring(t, options)
		declare(declared)
		deleted := &fleet.TimelineReport{
			Action: fleet.TimelineDelete, StartedAt: time.Now(), FinishedAt: time.Now(), Steps: []fleet.TimelineStep{},
		}
		err := argosy.Do(t.Context(), http.MethodPut, "/clusters/edge/reports/1", nil,
			fleet.ClusterReport{Production: new(false), Timeline: deleted}, nil)
		if err != nil {
			t.Fatal(err)
		}
		if edge := Get[fleet.Cluster](argosy, "/clusters/edge"); !edge.Production ||
			fmt.Sprint(edge.Declared) != "&{true true [{eu https://live.example}]}" {
			t.Errorf("got %+v, %v", edge, edge.Declared)
		}
		declare("")
		edge, timelines := Get[fleet.Cluster](argosy, "/clusters/edge"), Get[api.List[fleet.Timeline]](argosy, "/clusters/edge/timelines")
		if edge.Declared != nil || edge.Reach != fleet.ReachNone || !edge.Unclassified || len(timelines.Items) != 1 {
			t.Errorf("after it left the file: %+v, %+v", edge, timelines)
		}
	})
}
