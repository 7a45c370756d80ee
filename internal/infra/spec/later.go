package spec

import (
	"io/fs"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	laterMessage    = " belongs to Hyve's later module format (hyve.lock)"
	laterSuggestion = "Argosy reads the spec.provider format."
)

var laterKeys = []string{
	"spec.driver", "spec.params", "spec.driverOutputs", "spec.resources", "spec.appliedResources",
	"spec.workflows.afterCreate",
}

// laterFiles finds the files that only Hyve's later format has.
func laterFiles(root fs.FS) Problems {
	var problems Problems
	for _, pattern := range []string{"hyve.lock", "cluster-state/*.state.yaml"} {
		files, _ := fs.Glob(root, pattern) // the patterns are well formed
		for _, file := range files {
			problems = append(problems, Problem{file, 1, Error, "this file" + laterMessage, laterSuggestion})
		}
	}
	return problems
}

// refuseLater reports the marks of the later format, which would otherwise read as a Civo cluster.
func (d *Document) refuseLater(isCluster bool) bool {
	found := false
	mark := func(line int, what string) {
		found = true
		d.report(Error, line, what+laterMessage, laterSuggestion)
	}
	if e := find(d.root, "apiVersion"); e.key != nil && e.value.Value == "hyve.io/v1alpha1" {
		mark(e.key.Line, "apiVersion hyve.io/v1alpha1")
	}
	if e := find(d.root, "kind"); e.key != nil && slices.Contains([]string{"ClusterDefinition", "Module", "ClusterAuth"}, e.value.Value) {
		mark(e.key.Line, "kind "+e.value.Value)
	}
	if e := find(d.root, "reconcile", "strictResourceDelete"); e.key != nil {
		mark(e.key.Line, "reconcile.strictResourceDelete")
	}
	if !isCluster {
		return found
	}
	for _, path := range laterKeys {
		if e := find(d.root, strings.Split(path, ".")...); e.key != nil {
			mark(e.key.Line, path)
		}
	}
	for _, hook := range entries(find(d.root, "spec", "workflows").value) {
		if hook.value.Kind != yaml.SequenceNode {
			continue
		}
		for _, item := range hook.value.Content {
			if e := find(resolve(item), "source"); e.key != nil {
				mark(e.key.Line, "a hook entry with source")
			}
		}
	}
	return found
}
