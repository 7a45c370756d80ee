package fleet

import (
	"go/build"
	"strings"
	"testing"
)

func TestFleetImportsNoSiblingAndNoIO(t *testing.T) {
	self, err := build.ImportDir(".", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range self.Imports {
		if strings.Contains(path, ".") || path == "os" || path == "net" || path == "net/http" || path == "database/sql" {
			t.Errorf("fleet imports %s", path)
		}
	}
}
