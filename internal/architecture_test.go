package internal

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

func TestTheArchitectureNamesOnlyFilesThatExist(t *testing.T) {
	doc, err := os.ReadFile("../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	paths := regexp.MustCompile("`(\\w+/[\\w/]+\\.(?:go|ts))`").FindAllStringSubmatch(string(doc), -1)
	if len(paths) == 0 {
		t.Fatal("it names no file")
	}
	for _, path := range paths {
		found := false
		for _, root := range []string{".", "..", "../console/src"} {
			_, err := os.Stat(filepath.Join(root, path[1]))
			found = found || err == nil
		}
		if !found {
			t.Errorf("there is no %s", path[1])
		}
	}
}
