package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"argosy.example/argosy/internal/server/config"
)

func loadGrants(t *testing.T, content string) (string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "argosy.toml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := config.Load(path, func(string) (string, bool) { return "", false })
	if err != nil {
		return "", err
	}
	return file.Access.Grants[0].String(), nil
}

func TestAGrantReadsTheSameHoweverItIsTyped(t *testing.T) {
	const want = "operator (read, logs, operate, shell) on type STAGING; cluster eu, us; label team={team}, for group cn={team},ou=teams"
	for _, content := range []string{
		"[[grants]]\ngroups = ['cn={team},ou=teams']\nrole = 'operator'\nshell = true\nenvironment_types = ['staging']\nclusters = ['eu', 'us']\nlabels = { team = '{team}' }",
		"\uFEFF[[Grants]]\r\nGroup = ' cn={team},ou=teams '\r\nROLE = 'Operator '\r\nshell = 'True'\r\nenvironment-type = 'Staging'\r\ncluster = 'eu, us'\r\n[Grants.labels]\r\nteam = '{team}'\r\n",
	} {
		if got, err := loadGrants(t, content); got != want {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestASlipNeverWidensAGrant(t *testing.T) {
	for rest, want := range map[string]string{
		"group = 'dev'\nclutser = 'eu'":                          "clutser is not known",
		"group = 'dev'\nclusters = []":                           "is empty",
		"group = 'dev'\ncluster = '${UNSET:-}'":                  "is empty",
		"group = 'dev'\ncluster = ','":                           "empty cluster",
		"group = 'dev'\nlabels = {}":                             "is empty",
		"group = 'dev'\nlogs = 'no'":                             "true or false",
		"group = 'dev'\nnamespace = 'shop-*'":                    "whole names",
		"group = 'dev'\nenvironment_type = 'test'":               "no type",
		"group = 'team-{team}'":                                  "every team would get everything",
		"groups = ['team-{team}', 'dev']\nargo_project='{team}'": `but "dev" does not`,
		"": "needs a group or a user",
	} {
		if _, err := loadGrants(t, "[[grants]]\nrole = 'viewer'\n"+rest); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", rest, err)
		}
	}
}

func TestAFileMayHoldOnlyGrantsButNotMisspellThem(t *testing.T) {
	const grant = "\ngroup = 'dev'\nrole = 'viewer'"
	path := filepath.Join(t.TempDir(), "argosy.toml")
	if err := os.WriteFile(path, []byte("[[grants]]"+grant), 0o600); err != nil {
		t.Fatal(err)
	}
	if file, err := config.Load(path, os.LookupEnv); err != nil || len(file.Notes) > 0 {
		t.Errorf("got %+v, %v", file, err)
	}
	if _, err := loadGrants(t, "[[grant]]"+grant); err == nil || !strings.Contains(err.Error(), "Write [[grants]]") {
		t.Errorf("got %v", err)
	}
}
