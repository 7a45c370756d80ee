package shell

import (
	"maps"
	"path/filepath"
	"testing"

	"argosy.example/argosy/internal/lib/text/texttest"
)

func TestDotEnvHoweverSaved(t *testing.T) {
	want := Env{"A": "é", "B": "two words", "C": "$A #", "D": "", "E": "x=y"}
	texttest.EachForm(t, ".env", "A=é\n# note\nexport B = \"two words\" # note\nC='$A #'\nD=\nE=x=y\n", func(t *testing.T, path string) {
		if env, err := ReadDotEnv(filepath.Dir(path)); err != nil || !maps.Equal(env, want) {
			t.Errorf("got %q, %v", env, err)
		}
	})
}
