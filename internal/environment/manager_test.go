package environment_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
)

type object = map[string]any

// start connects an instance with an application for each DESTINATION/NAMESPACE, named DESTINATION-NAMESPACE.
func start(t *testing.T, places ...string) (*Argosy, *Argo) {
	t.Helper()
	argosy, argo := Start(t), argoWith(t, places...)
	argosy.Connect("main", argo, sim.Operator)
	return argosy, argo
}

func argoWith(t *testing.T, places ...string) *Argo {
	t.Helper()
	argo := StartArgo(t, sim.Options{})
	for _, name := range []string{"east", "west"} {
		argo.AddCluster(sim.Cluster{Name: name, Server: "https://" + name + ".example"})
	}
	for _, place := range places {
		destination, namespace, _ := strings.Cut(place, "/")
		app := sim.App(destination + "-" + namespace)
		app.Spec.Destination = sim.Destination{Name: destination, Namespace: namespace}
		argo.Add(app)
	}
	return argo
}

func environmentOf(argosy *Argosy, service string) string {
	return "/environments/" + Get[fleet.Service](argosy, argosy.Path(service)).EnvironmentID
}

func guarded(argosy *Argosy) string {
	var names []string
	for _, service := range Get[api.List[fleet.Service]](argosy, "/services").Items {
		if service.Guarded() {
			names = append(names, service.Name)
		}
	}
	return strings.Join(names, " ")
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func mapTo(argosy *Argosy, destination, cluster string) {
	Must[any](argosy, http.MethodPut, "/instances/main/destinations", api.Mapping{Destination: destination, Cluster: cluster})
}

func TestNamespacesOfOneClusterAreClassifiedApart(t *testing.T) {
	argosy, _ := start(t, "east/dev", "east/staging", "east/prod", "east/tools")
	Must[any](argosy, http.MethodPatch, "/clusters/east", object{"production": true})
	patterns := object{"stagingNamespaces": []string{" DEV, stag*", "pro?"}, "productionNamespaces": []string{"prod"}}
	Must[any](argosy, http.MethodPatch, "/instances/main", patterns)
	expect(t, "by patterns", guarded(argosy), "east-prod east-tools")
	expect(t, "the cluster", Get[fleet.Cluster](argosy, "/clusters/east").Class, fleet.ClassProduction)

	Must[any](argosy, http.MethodPut, environmentOf(argosy, "east-tools")+"/class", object{"class": "staging"})
	Must[any](argosy, http.MethodPut, environmentOf(argosy, "east-dev")+"/class", object{"class": "production"})
	argosy.Restart()
	expect(t, "by an admin", argosy.Names("environmentType=production"), "east-dev east-prod")
	argosy.AwaitInstance("main", fleet.Connected)
	Refused(t, argosy.Do(t.Context(), http.MethodPost, argosy.Path("east-dev")+"/sync", nil, object{}, nil), fleet.Unconfirmed)
	Must[any](argosy, http.MethodPost, argosy.Path("east-tools")+"/sync", object{})

	Must[any](argosy, http.MethodPut, environmentOf(argosy, "east-dev")+"/class", object{"class": "inherit"})
	expect(t, "inherited again", guarded(argosy), "east-prod")
	err := argosy.Do(t.Context(), http.MethodPatch, "/instances/main", nil, object{"stagingNamespaces": []string{"pr-["}}, nil)
	Refused(t, err, fleet.Invalid, "pr-[")
}

func TestTheConfigFileNamesPatterns(t *testing.T) {
	argo, file := argoWith(t, "east/dev", "east/prod"), filepath.Join(t.TempDir(), "argosy.toml")
	content := fmt.Sprintf("[providers.main]\ntype = 'argocd'\nserver_url = %q\ntoken = %q\n", argo.URL, argo.Token(sim.Operator))
	if err := os.WriteFile(file, []byte(content+"production_namespaces = ['prod*']\nstaging_namespaces = 'dev, qa'\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	argosy := Start(t, func(a *Argosy) { a.Options.ConfigFile = file })
	argosy.AwaitInstance("main", fleet.Connected)
	expect(t, "guarded", guarded(argosy), "east-prod")
}

func TestAMappingLowersNoGuardUnannounced(t *testing.T) {
	argosy, _ := start(t, "east/shop", "west/shop", "in-cluster/shop")
	Must[any](argosy, http.MethodPatch, "/clusters/east", object{"production": true})
	for _, destination := range []string{"east", "west"} {
		mapping := object{"destination": destination, "cluster": "new-" + destination, "create": true}
		Must[any](argosy, http.MethodPut, "/instances/main/destinations", mapping)
	}
	expect(t, "new clusters", guarded(argosy), "east-shop west-shop")
	expect(t, "production", argosy.Names("environmentType=production"), "east-shop")

	effect := func(cluster string) string {
		return fmt.Sprint(Get[object](argosy, "/instances/main/mapping-effect?destination=east&cluster="+cluster)["warnings"])
	}
	expect(t, "to a staging cluster", strings.Contains(effect("main"), "1 service will no longer count as production"), true)
	expect(t, "to an unclassified one", strings.Contains(effect("new-west"), "alert"), true)
	expect(t, "to the same", effect("new-east"), "[]")

	Must[any](argosy, http.MethodPatch, "/clusters/main", object{"production": true})
	Must[any](argosy, http.MethodPatch, "/instances/main", object{"cluster": "new-host"})
	expect(t, "a new host cluster", argosy.Names("environmentType=production"), "east-shop in-cluster-shop")
}

func TestTwoEditsOfOneEnvironmentConflict(t *testing.T) {
	argosy, _ := start(t, "east/shop")
	path := environmentOf(argosy, "east-shop")
	for _, text := range []string{"first", "second"} {
		opened := Get[object](argosy, path)["revision"]
		Must[any](argosy, http.MethodPut, path, object{"description": text, "revision": opened})
		err := argosy.Do(t.Context(), http.MethodPut, path, nil, object{"description": "late", "revision": opened}, nil)
		Refused(t, err, fleet.Conflict, "changed")
		expect(t, "the description", Get[fleet.Environment](argosy, path).Description, text)
	}
}

func TestTwoEditsOfOneInstanceConflict(t *testing.T) {
	argosy, _ := start(t)
	opened := Get[object](argosy, "/instances/main")["revision"]
	Must[any](argosy, http.MethodPatch, "/instances/main", object{"readOnly": true, "revision": opened})
	err := argosy.Do(t.Context(), http.MethodPatch, "/instances/main", nil, object{"readOnly": false, "revision": opened}, nil)
	Refused(t, err, fleet.Conflict, "changed")
}

func TestMergedEnvironmentsKeepBothNotesAndTheirLinks(t *testing.T) {
	argosy, _ := start(t, "east/shop", "west/shop")
	east, west := environmentOf(argosy, "east-shop"), environmentOf(argosy, "west-shop")
	Must[any](argosy, http.MethodPut, east, object{"description": "East", "labels": object{"team": "a", "tier": "1"}})
	Must[any](argosy, http.MethodPut, west, object{"description": "West", "labels": object{"team": "b"}})
	Must[any](argosy, http.MethodPatch, "/clusters/east", object{"production": true})
	classified := environmentOf(argosy, "east-shop")
	mapTo(argosy, "east", "main")
	mapTo(argosy, "west", "main")
	argosy.Restart()
	merged := Get[fleet.Environment](argosy, environmentOf(argosy, "east-shop"))
	expect(t, "the note", fmt.Sprint(merged.EnvironmentNote), "{East\n\nWest map[team:a, b tier:1]}")
	for _, old := range []string{east, west, classified} {
		expect(t, "an old link", Get[fleet.Environment](argosy, old).ID, merged.ID)
		expect(t, "an old filter", argosy.Names("environmentId="+filepath.Base(old)), "east-shop west-shop")
	}
}

func TestRemovingAnInstanceListsWhatGoes(t *testing.T) {
	argosy, _ := start(t, "east/shop")
	mapTo(argosy, "east", "main")
	Must[any](argosy, http.MethodPut, environmentOf(argosy, "east-shop"), object{"description": "The shop"})
	losses := fmt.Sprint(Get[object](argosy, "/instances/main/removal-effect")["warnings"])
	for _, want := range []string{"1 service", "east → main", "1 environment"} {
		expect(t, want+" in "+losses, strings.Contains(losses, want), true)
	}
}

func TestPlacesAreStaleWithTheirInstance(t *testing.T) {
	argosy, argo := start(t, "in-cluster/shop")
	argo.Inject(sim.Fault{Status: http.StatusBadGateway})
	argo.DropWatches()
	argosy.Refresh("main")
	argosy.AwaitInstance("main", fleet.Unreachable)
	for _, path := range []string{"/environments", "/clusters", "/versions"} {
		item := Get[api.List[object]](argosy, path).Items[0]
		if cells, isRow := item["cells"].([]any); isRow {
			item = cells[0].(object)
		}
		expect(t, path+" is stale since some time", item["stale"] == true && item["seenAt"] != nil, true)
	}
}

func TestClustersOfOneName(t *testing.T) {
	argosy, _ := start(t, "east/shop")
	argosy.Connect("other", argoWith(t, "east/cart"), sim.Operator)
	expect(t, "the choices", fmt.Sprint(Get[api.Facets](argosy, "/services/facets").Facets[fleet.ByCluster]), "[{main/east 1} {other/east 1}]")
	expect(t, "one of them", argosy.Names("cluster=other/east"), "east-cart")
	expect(t, "the bare name", argosy.Names("cluster=east"), "east-cart east-shop")
	Refused(t, argosy.Do(t.Context(), http.MethodPost, "/clusters", nil, object{"name": "MAIN"}, nil), fleet.Conflict, `"main"`)
	Refused(t, argosy.Do(t.Context(), http.MethodPatch, "/instances/other", nil, object{"cluster": "Main"}, nil), fleet.Conflict, `"main"`)
}

func TestSettingsThatMatchNothingAreWarnedAbout(t *testing.T) {
	argosy, argo := start(t, "east/shop")
	Must[any](argosy, http.MethodPatch, "/instances/main", object{"productionNamespaces": []string{"prdo"}})
	expect(t, "a pattern", strings.Contains(fmt.Sprint(Get[fleet.Instance](argosy, "/instances/main").Warnings), "prdo"), true)
	changed := Must[fleet.Instance](argosy, http.MethodPatch, "/instances/main", object{"organizations": []string{"nobody"}})
	expect(t, "an organization", strings.Contains(fmt.Sprint(changed.Warnings), "nobody"), true)

	trial := object{"name": "My Argo", "cluster": "", "url": argo.URL, "token": argo.Token(sim.Operator)}
	Refused(t, argosy.Do(t.Context(), http.MethodPost, "/instance-tests", nil, trial, nil), fleet.Invalid, "My Argo")
}
