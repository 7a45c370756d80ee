package fleet

import (
	"fmt"
	"testing"
)

func TestPlace(t *testing.T) {
	label := func(value string) map[string]string { return map[string]string{"env": value} }
	topology := NewTopology([]Site{
		{
			Settings: InstanceSettings{Name: "eu", Cluster: "hub", ProductionLabel: "env=production"},
			Clusters: []ArgoCluster{
				{Name: "local", Server: InClusterServer},
				{Name: "live", Server: "https://live", Labels: label("Production")},
				{Name: "trial", Server: "https://trial", Labels: label("test")},
				{Name: "said", Server: "https://said", Labels: label("production")},
			},
			Mappings: map[string]string{"live": "shared", "https://said": "overruled"},
		},
		{Settings: InstanceSettings{Name: "us", Cluster: "us"}, Mappings: map[string]string{"main": "shared"}},
	}, map[string]Class{"hub": ClassUnclassified, "shared": ClassUnclassified, "overruled": ClassStaging})

	for _, c := range []struct {
		instance    string
		destination Destination
		want        string
	}{
		{"eu", Destination{Name: "local"}, "hub (cluster) unclassified mapped"},
		{"eu", Destination{Name: InClusterName, Namespace: "a"}, "hub a unclassified mapped"},
		{"eu", Destination{Server: "https://live/", Namespace: "a"}, "shared a production mapped"},
		{"eu", Destination{Server: "https://trial", Namespace: "a"}, "trial a staging unmapped"},
		{"eu", Destination{Name: "said", Namespace: "a"}, "overruled a staging mapped"},
		{"us", Destination{Name: "main", Namespace: "a"}, "shared a production mapped"},
		{"us", Destination{Name: "shared", Namespace: "a"}, "shared a unclassified unmapped"},
	} {
		p := topology.Place(c.instance, c.destination)
		got := fmt.Sprint(p.Cluster, " ", p.Environment, " ", p.Class(),
			map[bool]string{true: " unmapped", false: " mapped"}[p.Unmapped])
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
	id := func(instance, name string) string {
		return topology.Place(instance, Destination{Name: name, Namespace: "a"}).EnvironmentID
	}
	if id("eu", "live") != id("us", "main") || id("eu", "trial") == id("us", "trial") || id("us", "shared") == id("us", "main") {
		t.Error("instances share an environment on a mapped cluster, and never on an unmapped one")
	}
}
