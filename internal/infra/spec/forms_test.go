package spec_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"argosy.example/argosy/internal/infra/spec"
	"argosy.example/argosy/internal/lib/text/texttest"
)

func TestADefinitionHoweverSaved(t *testing.T) {
	digest := func(t *testing.T, data []byte) string {
		repo, problems := format.Load(fstest.MapFS{"clusters/a.yaml": {Data: data}})
		if len(problems) > 0 {
			t.Fatal(problems)
		}
		return repo.Cluster("a").Digest
	}
	clean := valid + "  nodes: [big] # é\n"
	texttest.EachForm(t, "a.yaml", clean, func(t *testing.T, path string) {
		if data, _ := os.ReadFile(path); digest(t, data) != digest(t, []byte(clean)) {
			t.Error("it reads as another definition")
		}
	})
}

func TestANoBreakSpaceIsNamed(t *testing.T) {
	_, problems := format.Load(fstest.MapFS{"clusters/a.yaml": {Data: []byte("apiVersion:\u00a0v1\nkind: Cluster\n")}})
	if !strings.Contains(fmt.Sprint(problems), "line 1 has a no-break space") {
		t.Errorf("got %v", problems)
	}
}

func TestAliasesOfALongValueAreRefused(t *testing.T) {
	_, problems := format.Load(fstest.MapFS{"clusters/a.yaml": {Data: []byte(valid + texttest.AliasBomb())}})
	if !strings.Contains(fmt.Sprint(problems), "once its aliases are expanded") {
		t.Errorf("got %v", problems)
	}
}

func FuzzCondition(f *testing.F) {
	f.Add("${A} == 'b'", "x == x", "x")
	f.Add("${{ env.A != true }}", "' || '", "' || '")
	f.Fuzz(func(t *testing.T, source, a, b string) {
		if c, err := spec.ParseCondition(source); err == nil {
			// With every operand the same, only the operator is left.
			if !c.Holds(func(string) string { return a }) && !strings.Contains(source, "!=") {
				t.Errorf("%q was read as a negation", source)
			}
		}
		values := func(s string) string { return map[string]string{"${A}": a, "${B}": b}[s] }
		for source, want := range map[string]bool{"${A} == ${B}": a == b, "${{ env.A != env.B }}": a != b} {
			if c, err := spec.ParseCondition(source); err != nil || c.Holds(values) != want {
				t.Errorf("%s is not %t: %v", source, want, err)
			}
		}
		if !strings.Contains(a+b, "'") {
			if c, err := spec.ParseCondition("'" + a + "'=='" + b + "'"); err != nil || c.Holds(func(s string) string { return s }) != (a == b) {
				t.Errorf("quoted, %q and %q are misread: %v", a, b, err)
			}
		}
	})
}
