package config

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"argosy.example/argosy/internal/lib/text"
)

// quotation is the part of the parser's message that may repeat a value.
var quotation = regexp.MustCompile(`: strconv\..*| but got U\+.*| U\+[0-9A-F]+( '.')?`)

func (l *loader) parse(data []byte) (value, bool) {
	if line := l.locate(data); line > 0 {
		l.faults = append(l.faults, remark{
			line, fmt.Sprintf("this key is more than %d tables deep. Check that this is the right file.", maxDepth),
		})
		return value{}, false
	}
	var document map[string]any
	if err := toml.Unmarshal(data, &document); err != nil {
		line := 1
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = located.Position()
		}
		cause := quotation.ReplaceAllString(strings.TrimPrefix(err.Error(), "toml: "), "")
		cause = strings.TrimRight(cause, ": ")
		if unseen := text.NoBreakSpace(data, line); unseen != "" {
			cause = unseen
		} else if !strings.Contains(cause, "already") {
			cause += `. Write key = "value", with text in straight quotes`
		}
		l.faults = append(l.faults, remark{line, "this is not valid TOML: " + cause + "."})
		return value{}, false
	}
	return value{loader: l, raw: document}, true
}

const maxDepth = 100

// locate records the line on which each key first stands. It gives that of one past maxDepth, or 0.
func (l *loader) locate(data []byte) (tooDeep int) {
	l.lines = map[string]int{}
	line, counted := 1, uint32(0)
	var visit func(node *unstable.Node, path []string) []string
	visit = func(node *unstable.Node, path []string) []string {
		for keys := node.Key(); tooDeep == 0 && keys.Next(); {
			key := keys.Node()
			if key.Raw.Offset > counted {
				line += bytes.Count(data[counted:key.Raw.Offset], []byte("\n"))
				counted = key.Raw.Offset
			}
			path = append(slices.Clip(path), string(key.Data))
			if len(path) > maxDepth {
				tooDeep = line
			}
			if id := strings.Join(path, "\x00"); l.lines[id] == 0 {
				l.lines[id] = line
			}
		}
		if node.Kind == unstable.KeyValue && node.Value().Kind == unstable.InlineTable {
			for children := node.Value().Children(); children.Next(); {
				if children.Node().Kind == unstable.KeyValue {
					visit(children.Node(), path)
				}
			}
		}
		return path
	}
	var (
		parser unstable.Parser
		table  []string
	)
	for parser.Reset(data); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			visit(node, table)
		} else {
			table = visit(node, nil)
		}
	}
	return tooDeep
}
