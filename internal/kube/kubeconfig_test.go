package kube

import (
	"os"
	"strings"
	"testing"

	"argosy.example/argosy/internal/lib/text/texttest"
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

func TestARefusedKubeconfigIsToldItsCause(t *testing.T) {
	for content, want := range map[string]string{
		plainKubeconfig + texttest.AliasBomb(): "aliases", strings.Replace(plainKubeconfig, " ", "\u00a0", 1): "line 1 has a no-break space",
	} {
		if _, err := ParseKubeconfig(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
