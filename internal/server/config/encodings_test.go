package config

import (
	"strings"
	"testing"

	"argosy.example/argosy/internal/lib/text/texttest"
)

func TestTheConfigHoweverSaved(t *testing.T) {
	texttest.EachForm(t, "c.toml", head+"# é\nconfig.cluster = \"hub\"\ntoken = \"secret\"\n", func(t *testing.T, path string) {
		if file, err := Load(path, getenv); err != nil || file.Instances[0].Cluster != "hub" || file.Instances[0].Token != "secret" {
			t.Errorf("got %+v, %v", file, err)
		}
	})
}

func TestSlipsThatAreHardToSeeAreNamed(t *testing.T) {
	for content, want := range map[string]string{
		strings.Replace(head, "argocd", "Argo-CD", 1): ":2: providers.a.type is misspelt",
		strings.Replace(head, "argocd", "ａｒｇｏｃｄ", 1):  "is misspelt",
		head + "token =\u00a0'x'":                     "line 4 has a no-break space",
	} {
		if _, err := Load(write(t, t.TempDir(), "c.toml", content), getenv); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", content, err)
		}
	}
}

func TestDeepTOMLIsRefused(t *testing.T) {
	for _, content := range []string{
		"\n" + strings.Repeat("a.", 100_000) + "a = 1", "\n[" + strings.Repeat("a.", 100_000) + "a]",
		"\na = " + strings.Repeat("{a = ", 5000) + "1" + strings.Repeat("}", 5000), "\na = " + strings.Repeat("[", 1<<20),
	} {
		if _, err := Load(write(t, t.TempDir(), "c.toml", content), getenv); err == nil || !strings.Contains(err.Error(), "c.toml:2: ") ||
			!strings.Contains(err.Error(), " deep") {
			t.Errorf("%.20q gave %.200v", content, err)
		}
	}
}

func FuzzExpand(f *testing.F) {
	for _, seed := range []string{"a${SET}b", "${UNSET:-${SET:-x}}}", "$SET ${} ${SET", "${A:-${B:-"} {
		f.Add(seed, "${SET}")
	}
	f.Fuzz(func(t *testing.T, source, value string) {
		with := func(value string) (string, error) {
			return expand(source, func(name string) (string, bool) { return value, name == "SET" }, 0)
		}
		const mark = "\x00"
		shape, shapeErr := with(mark)
		got, err := with(value)
		switch {
		case strings.Contains(source, mark):
		case (err == nil) != (shapeErr == nil) || got != strings.ReplaceAll(shape, mark, value):
			t.Errorf("a value was read as more than text: %q, %v; its shape is %q, %v", got, err, shape, shapeErr)
		case !strings.Contains(source, "${") && got != source:
			t.Errorf("with no reference, it became %q", got)
		}
	})
}
