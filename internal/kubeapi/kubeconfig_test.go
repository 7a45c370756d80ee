package kubeapi

import (
	"os"
	"strings"
	"testing"

	"argosy.example/argosy/internal/text/texttest"
)

const plainKubeconfig = `apiVersion: v1
kind: Config
current-context: é
clusters:
- name: lab
  cluster:
    server: https://127.0.0.1:6443
contexts:
- name: é
  context: {cluster: lab, user: me}
users:
- name: me
  user:
    token: secret
`

func TestAKubeconfigHoweverSaved(t *testing.T) {
	want, err := ParseKubeconfig(plainKubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	texttest.EachForm(t, "config", plainKubeconfig, func(t *testing.T, path string) {
		data, _ := os.ReadFile(path)
		if got, err := ParseKubeconfig(string(data)); err != nil || got.Text != want.Text {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func TestAKubeconfigThatExpandsIsRefused(t *testing.T) {
	if _, err := ParseKubeconfig(plainKubeconfig + texttest.AliasBomb()); err == nil || !strings.Contains(err.Error(), "aliases") {
		t.Errorf("got %v", err)
	}
}
