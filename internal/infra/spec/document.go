package spec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"argosy.example/argosy/internal/lib/text"
)

// Document is one file being read, and collects its problems. Paths look like "spec.nodeGroups[0].count".
type Document struct {
	file     string
	root     *yaml.Node
	lines    map[string]int
	misspelt map[string]string // known path → the unknown key that resembles it
	unread   map[string]bool   // paths whose value was refused, and so needs no second complaint
	problems Problems
	// providerFields are the structs whose keys stand under a cluster's spec, beside its own.
	providerFields []reflect.Value
}

var syntaxLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// parse reads the first YAML document. Its root is nil when there is nothing more to check.
func parse(file string, data []byte, mayBeEmpty bool) *Document {
	d := &Document{file: file, lines: map[string]int{}, misspelt: map[string]string{}, unread: map[string]bool{}}
	data = text.Normalize(data)
	if text.TooDenseForYAML(data) {
		d.report(Error, 1, text.ErrYAMLTooLarge.Error(), "move long data to a file of its own")
		return d
	}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if !utf8.Valid(line) {
			d.report(Error, number, "the text is not UTF-8", "save the file as UTF-8")
			return d
		}
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var first, second yaml.Node
	if err := decoder.Decode(&first); err != nil && !errors.Is(err, io.EOF) {
		line := 1
		if match := syntaxLine.FindStringSubmatch(err.Error()); match != nil && match[1] != "" {
			line, _ = strconv.Atoi(match[1])
		}
		d.report(Error, line, "invalid YAML: "+syntaxLine.ReplaceAllString(err.Error(), ""),
			cmp.Or(text.NoBreakSpace(data, line), text.NoBreakSpace(data, max(line-1, 1)), "check the indentation (spaces, not tabs), quotes and brackets from this line on"))
		return d
	}
	if len(first.Content) == 0 || isNull(first.Content[0]) {
		if !mayBeEmpty {
			d.report(Error, 1, "the file defines nothing", "write a definition in its first document, or remove the file")
		}
		return d
	}
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) && (err != nil || !isNull(second.Content[0])) {
		d.report(Warning, max(second.Line, 1), "only the first YAML document of a file is read", "move the others to files of their own")
	}
	switch root := first.Content[0]; {
	case text.CheckYAMLNode(root) != nil:
		d.report(Error, 1, text.ErrYAMLTooLarge.Error(), "use fewer aliases")
	case root.Kind != yaml.MappingNode:
		d.report(Error, root.Line, "the document is not a map of keys and values", "start it with a key, as in \"kind: Cluster\"")
	default:
		d.root = root
	}
	return d
}

func (d *Document) report(severity Severity, line int, message, suggestion string) {
	d.problems = append(d.problems, Problem{d.file, line, severity, text.Shorten(message, 400), suggestion})
}

// Errorf reports a fault at a path, which stops every run.
func (d *Document) Errorf(path, suggestion, format string, args ...any) {
	if !d.unread[path] {
		d.report(Error, d.line(path), fmt.Sprintf(format, args...), suggestion)
	}
}

// Warnf reports a likely slip at a path.
func (d *Document) Warnf(path, suggestion, format string, args ...any) {
	d.report(Warning, d.line(path), fmt.Sprintf(format, args...), suggestion)
}

func (d *Document) has(path string) bool { return d.lines[path] > 0 }

// line is where path is written, or else its Nearest parent.
func (d *Document) line(path string) int {
	for path != "" {
		if line := d.lines[path]; line > 0 {
			return line
		}
		path = path[:max(strings.LastIndexAny(path, ".["), 0)]
	}
	return 1
}

func (d *Document) checkKind(apiVersion, kind, want string) {
	if kind != "" && !strings.EqualFold(kind, want) {
		d.Errorf("kind", fmt.Sprintf("write \"kind: %s\", or move the file to another folder", want), "kind %q does not belong here", kind)
	}
	if apiVersion != "" && !strings.EqualFold(apiVersion, "v1") {
		d.Warnf("apiVersion", `write "apiVersion: v1"`, "unknown apiVersion %q", apiVersion)
	}
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

type entry struct{ key, value *yaml.Node }

// entries lists a map's own keys, and then those that "<<" merges into it.
func entries(node *yaml.Node) []entry {
	if node == nil || node.Kind != yaml.MappingNode {
		return nil
	}
	var own, merged []entry
	seen := map[string]bool{}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := resolve(node.Content[i]), resolve(node.Content[i+1])
		if key.Tag != "!!merge" {
			own, seen[key.Value] = append(own, entry{key, value}), true
			continue
		}
		merged = append(merged, entries(value)...)
		if value.Kind == yaml.SequenceNode {
			for _, item := range value.Content {
				merged = append(merged, entries(resolve(item))...)
			}
		}
	}
	for _, e := range merged {
		if !seen[e.key.Value] {
			own, seen[e.key.Value] = append(own, e), true
		}
	}
	return own
}

// find follows keys down from node. Its result is zero when one is missing.
func find(node *yaml.Node, keys ...string) entry {
	for _, e := range entries(node) {
		if e.key.Value == keys[0] {
			if len(keys) == 1 {
				return e
			}
			return find(e.value, keys[1:]...)
		}
	}
	return entry{}
}

// plain gives node as maps, lists and the text of scalars, free of comments and layout.
func plain(node *yaml.Node) any {
	node = resolve(node)
	switch {
	case node.Kind == yaml.MappingNode:
		values := map[string]any{}
		for _, e := range entries(node) {
			values[e.key.Value] = plain(e.value)
		}
		return values
	case node.Kind == yaml.SequenceNode:
		values := make([]any, len(node.Content))
		for i, item := range node.Content {
			values[i] = plain(item)
		}
		return values
	case isNull(node):
		return ""
	default:
		return node.Value
	}
}
