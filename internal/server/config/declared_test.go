package config

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"argosy.example/argosy/internal/fleet"
)

const agentToken = "0123456789abcdef0123456789abcdef"

func TestClustersMappingsAndRulesHoweverSaved(t *testing.T) {
	data, err := os.ReadFile("testdata/declared.toml")
	if err != nil {
		t.Fatal(err)
	}
	want := &File{
		Clusters: []Cluster{
			{Name: "hub", Class: fleet.ClassUnclassified},
			{Name: "production", Class: fleet.ClassProduction, AgentToken: agentToken},
			{Name: "sandbox", Class: fleet.ClassStaging},
		},
		Mappings: []Mapping{{"eu", "prod-eu", "production"}, {"eu", "https://10.0.0.1:6443", "sandbox"}},
		Rules: []fleet.Rule{{
			Name: "broken", When: "degraded", ForSeconds: 86520,
			Filter: fleet.Filter{EnvironmentType: []string{"production"}, Environment: []string{"shop", "pay"}},
			Receivers: []fleet.Receiver{
				{Kind: "webhook", URL: "https://hooks.example/a,b", Secret: "key"},
				{Kind: "webhook", URL: "https://hooks.example/c", Secret: "key"},
				{Kind: "slack", URL: "https://slack.example/x"},
			},
		}},
	}
	for name, content := range map[string]string{
		"clean":   string(data),
		"windows": "\ufeff" + strings.ReplaceAll(string(data), "\n", " \r\n"),
		"typed": strings.NewReplacer("clusters", "Clusters", "agent_token", "Agent-Token", "= true", `= "True"`, "degraded", " Degraded ",
			"1d2m", "1D 2M", `["shop", "pay"]`, `"shop, pay"`, `= "sandbox"`, `= " Sandbox"`).Replace(string(data)),
	} {
		file, err := Load(write(t, t.TempDir(), "c.toml", content), getenv)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if diff := cmp.Diff(want, &File{Clusters: file.Clusters, Mappings: file.Mappings, Rules: file.Rules, Notes: file.Notes}); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestFaultsInClustersMappingsAndRules(t *testing.T) {
	const cluster, rule = "[clusters.c]\n", "[alerts.r]\nwhen = 'degraded'\n"
	const token = "agent_token = 'hunter2" + agentToken + "'\n"
	for _, c := range [][2]string{
		{cluster + "prodution = true", ":2: clusters.c.prodution is not a key"},
		{cluster + "production = 'yes'", ":2: clusters.c.production must be true or false"},
		{cluster + "production = '${EMPTY}'", "must be true or false"},
		{cluster + "agent_token = 'hunter2'", "at least 32 characters"},
		{cluster + "agent_token = '${EMPTY}'", "at least 32 characters"},
		{cluster + "agent_token = 'AGENT_TOKEN_OF_THE_PRODUCTION_CLUSTER'", "names the variable AGENT_TOKEN_OF"},
		{cluster + "agent_token_file = 'hunter2'", "agent_token_file cannot be read"},
		{cluster + token + "[clusters.d]\n" + token, ":4: clusters.d.agent_token is another cluster's too"},
		{cluster + "kubeconfig_file = 'c.toml'", "That is not a kubeconfig"},
		{cluster + "[clusters.C]", ":2: clusters.C differs from another"},
		{"[clusters.'a/b']", "cannot be the name of a cluster"},
		{"[[clusters]]\nname = 'c'", "such as [clusters.NAME]"},
		{"[cluster.c]", "Write [clusters.NAME]"},
		{"[[grant]]\nrole = 'viewer'", "Write [[grants]]"},
		{head + "mappings.x = 'c'", ":4: providers.a.mappings.x names a cluster that the file does not declare"},
		{head + "mappings.in-cluster = 'c'\n" + cluster, "is the instance's host cluster"},
		{head + "mappings.eu.example = 'c'\n" + cluster, "has dots in quotes"},
		{"[alerts.r]", "alerts.r.when is missing"},
		{"[alerts.r]\nwhen = 'broken'", "degraded"},
		{rule + "for = 5", ":3: alerts.r.for must be a duration"},
		{rule + "for = '53w'", "up to a year"},
		{rule + "type = 'live'", "Use one of production"},
		{rule + "namespace = 'shop'", ":3: alerts.r.namespace is not a key"},
		{rule + "slack = 'hunter2'", "The URL of the slack must start with http"},
		{rule + "webhook = [" + strings.Repeat("'https://h.example/hunter2',", 11) + "]", "more than 10 receivers"},
	} {
		_, err := Load(write(t, t.TempDir(), "c.toml", c[0]), getenv)
		if err == nil || !strings.Contains(err.Error(), c[1]) || strings.Contains(err.Error(), "hunter") || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q: got %v, want one fault with %q", c[0], err, c[1])
		}
	}
}
