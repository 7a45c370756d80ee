package deploy

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/cluster/agent"
)

func TestTheAgentHasTheRightsOfClusterInstall(t *testing.T) {
	for values, install := range map[string]api.Install{"": {}, "agent: {shell: true}": {Shell: true}, "agent: {kubelet: true}": {Kubelet: true}} {
		install.Namespace = "ops"
		manifest, err := agent.Manifest(&install, "token")
		if err != nil {
			t.Fatal(err)
		}
		want := parse(t, manifest)
		got := render(t, everything, values)
		for _, part := range [][2]string{{"ClusterRole", "rules"}, {"ClusterRoleBinding", "roleRef"}, {"ClusterRoleBinding", "subjects"}} {
			name := part[0] + "/argosy-agent-ops"
			if diff := cmp.Diff(at(want[name], part[1]), at(got[name], part[1])); diff != "" || at(got[name], part[1]) == nil {
				t.Errorf("%+v: %s: %s", install, part, diff)
			}
		}
	}
}
