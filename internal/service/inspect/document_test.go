package inspect

import (
	"strings"
	"testing"

	"argosy.example/argosy/internal/argocd"
	"argosy.example/argosy/internal/fleet"
)

func TestAControlCharacterHidesNoDrift(t *testing.T) {
	state := func(value string) string {
		return `{"data":{"odd":"\u007f\u009b\uffff","size":12345678901,"share":0.5,"text":"1","value":"` + value + `"}}`
	}
	m := compare(argocd.States{Live: state("old"), Target: state("new"), Modified: true}, true, diffContext)
	const want = "data:\n  odd: \"\\x7F\\x9B\\uFFFF\"\n  share: 0.5\n  size: 12345678901\n  text: \"1\"\n  value: old\n"
	if m.Change != fleet.ChangeModified || !strings.Contains(m.Diff, "+  value: new") || m.Live != want {
		t.Errorf("got %+v", m)
	}
}
