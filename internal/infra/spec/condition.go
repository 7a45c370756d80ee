package spec

import (
	"fmt"
	"regexp"
	"strings"
)

// Condition compares two texts. It is parsed before its variables are expanded, so that a value
// can never change its shape.
type Condition struct {
	left, right string
	negated     bool
}

const (
	quotedOperand = `'[^']*'|"[^"]*"`
	plainOperand  = `(` + quotedOperand + `|(?:\$\{[^{}]*\}|[^\s'"=!<>&|(){}])+)`
	bracedOperand = `(` + quotedOperand + `|env\.[A-Za-z_]\w*|(?i:true|false)|[\d.]+)`
)

var (
	plainCondition  = regexp.MustCompile(`^` + plainOperand + `(?:\s*(==|!=)\s*` + plainOperand + `)?$`)
	bracedCondition = regexp.MustCompile(`^\$\{\{\s*` + bracedOperand + `(?:\s*(==|!=)\s*` + bracedOperand + `)?\s*\}\}$`)
)

// ParseCondition reads an if. An empty one always holds.
func ParseCondition(source string) (Condition, error) {
	if source == "" {
		return Condition{}, nil
	}
	match := bracedCondition.FindStringSubmatch(source)
	braced := match != nil
	if !braced {
		match = plainCondition.FindStringSubmatch(source)
	}
	if match != nil {
		c := Condition{operand(match[1], braced), operand(match[3], braced), match[2] == "!="}
		if match[2] != "" {
			return c, nil
		}
		if word := strings.ToLower(c.left); word == "true" || word == "false" {
			return Condition{left: word, right: "true"}, nil
		}
		if strings.Contains(c.left, "$") {
			return Condition{left: c.left, right: "true"}, nil
		}
	}
	return Condition{}, fmt.Errorf("cannot read the condition %q", source)
}

func operand(source string, braced bool) string {
	if name, ok := strings.CutPrefix(source, "env."); ok && braced {
		return "${" + name + "}"
	}
	if source != "" && (source[0] == '\'' || source[0] == '"') {
		return source[1 : len(source)-1]
	}
	return source
}

// Holds evaluates the condition, with expand replacing its variables.
func (c Condition) Holds(expand func(string) string) bool {
	return (expand(c.left) == expand(c.right)) != c.negated
}
