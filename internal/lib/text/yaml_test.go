package text

import (
	"fmt"
	"strings"
	"testing"

	"argosy.example/argosy/internal/lib/text/texttest"
)

func TestYAMLIsBoundedOnceExpanded(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	doubling := "a0: &a0 x\n"
	for n := range 60 {
		doubling += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", n+1, n)
	}
	for document, refused := range map[string]bool{
		"": false, "a: [": false, "a: &a [1, 2]\nb: *a": false, nested(100): false,
		nested(102): true, doubling: true, "a: &a [*a]": true, texttest.AliasBomb(): true,
	} {
		if err := CheckYAML([]byte(document)); (err != nil) != refused {
			t.Errorf("%.40q gave %v", document, err)
		}
	}
}
