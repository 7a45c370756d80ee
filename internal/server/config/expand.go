package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

const maxNesting = 16

var reference = regexp.MustCompile(`\$\{([A-Za-z_][A-Za-z0-9_]*)(\}|:-)`)

// expand replaces ${NAME} and ${NAME:-fallback}. A fallback may hold references; a variable's
// value is never scanned. Anything else that has a dollar sign stays as it is.
func expand(s string, getenv func(string) (string, bool), depth int) (string, error) {
	if depth > maxNesting {
		return "", fmt.Errorf("nests more than %d fallbacks", maxNesting)
	}
	var out strings.Builder
	for {
		match := reference.FindStringSubmatchIndex(s)
		if match == nil {
			return out.String() + s, nil
		}
		out.WriteString(s[:match[0]])
		name, hasFallback := s[match[2]:match[3]], s[match[4]] == ':'
		s = s[match[1]:]
		found, set := getenv(name)
		if hasFallback {
			end := closingBrace(s)
			if end < 0 {
				return "", errors.New("has a ${" + name + ":- with no closing brace")
			}
			if !set {
				var err error
				if found, err = expand(s[:end], getenv, depth+1); err != nil {
					return "", err
				}
			}
			s = s[end+1:]
		} else if !set {
			return "", fmt.Errorf("needs the variable %[1]s, which is not set. Set it, or give a fallback as in ${%[1]s:-value}", name)
		}
		out.WriteString(found)
	}
}

func closingBrace(s string) int {
	open := 0
	for i := range len(s) {
		switch {
		case strings.HasPrefix(s[i:], "${"):
			open++
		case s[i] == '}' && open == 0:
			return i
		case s[i] == '}':
			open--
		}
	}
	return -1
}
