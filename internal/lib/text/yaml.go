package text

import (
	"bytes"
	"errors"

	"go.yaml.in/yaml/v3"
)

// These bound a YAML document once its aliases are expanded, which a few lines can make endless.
const (
	maxYAMLNodes = 200_000
	maxYAMLDepth = 100
)

// ErrYAMLTooLarge is for a document past the limits.
var ErrYAMLTooLarge = errors.New("the document is too large or too deep once its aliases are expanded (the limits are 200,000 values, 100 levels and 4 MiB)")

// CheckYAML refuses a document past the limits, before a reader that has none gets it. It leaves
// other faults to that reader.
func CheckYAML(data []byte) error {
	if TooDenseForYAML(data) {
		return ErrYAMLTooLarge
	}
	var document yaml.Node
	if yaml.Unmarshal(data, &document) == nil && len(document.Content) > 0 {
		return CheckYAMLNode(document.Content[0])
	}
	return nil
}

// TooDenseForYAML spares the parser a file that would take it hundreds of times its size in memory.
// It counts the signs that can start a value, wherever they stand.
func TooDenseForYAML(data []byte) bool {
	signs := 0
	for _, sign := range []byte(",:-?[{") {
		signs += bytes.Count(data, []byte{sign})
	}
	return signs > 2*maxYAMLNodes
}

// CheckYAMLNode is CheckYAML for a parsed document.
func CheckYAMLNode(root *yaml.Node) error {
	nodes, size := 0, 0
	var fits func(node *yaml.Node, depth int) bool
	fits = func(node *yaml.Node, depth int) bool {
		if node.Kind == yaml.AliasNode {
			node = node.Alias
		}
		nodes++
		size += len(node.Value)
		if nodes > maxYAMLNodes || size > MaxFileSize || depth > maxYAMLDepth {
			return false
		}
		for _, child := range node.Content {
			if !fits(child, depth+1) {
				return false
			}
		}
		return true
	}
	if !fits(root, 0) {
		return ErrYAMLTooLarge
	}
	return nil
}
