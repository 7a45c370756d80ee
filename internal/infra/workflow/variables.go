package workflow

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"argosy.example/argosy/internal/infra/secret"
	"argosy.example/argosy/internal/infra/shell"
	"argosy.example/argosy/internal/infra/spec"
)

var (
	leadingName = regexp.MustCompile(`^[A-Za-z_]\w*`)
	reference   = regexp.MustCompile(`\\.|\$\$|\$\{([A-Za-z_]\w*)\}|\$([A-Za-z_]\w*)`)
	assignment  = regexp.MustCompile(`(?m)(?:^|[;&|({]|\b(?:export|local|readonly|then|else|do)\s)\s*([A-Za-z_]\w*)=`)
	harmless    = regexp.MustCompile(`^[A-Za-z0-9._:/@-]*$`)
)

const (
	// maxExpanded bounds what variables make, since each can be twice the last.
	maxExpanded = 4 << 20
	maxBraces   = 100
)

var errTooLong = fmt.Errorf("its variables expand to more than %d MiB; keep a large value in a file", maxExpanded>>20)

// expand replaces $X, ${X} and ${X:-default}. It never runs a command, and never reads a value again.
// It stops once the result is longer than maxExpanded.
func expand(s string, lookup func(string) string) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(s, "$")
		if out.WriteString(before); !found || out.Len() > maxExpanded {
			return out.String()
		}
		value, length := expandOne(rest, lookup)
		out.WriteString(value)
		s = rest[length:]
	}
}

// expandOne reads what follows a "$", and tells how much of it was used.
func expandOne(s string, lookup func(string) string) (value string, length int) {
	if name := leadingName.FindString(s); name != "" {
		return lookup(name), len(name)
	}
	end := closingBrace(s)
	if end < 0 {
		return "$", 0
	}
	name, fallback, _ := strings.Cut(s[1:end], ":-")
	if !spec.IsVariableName(name) {
		return "$", 0
	}
	value = lookup(name)
	if value == "" {
		value = expand(fallback, lookup)
	}
	return value, end + 1
}

func closingBrace(s string) int {
	depth := 0
	for i := 0; i < len(s) && s[0] == '{' && depth <= maxBraces; i++ {
		switch s[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

func expandIn(env shell.Env) func(string) string {
	return func(s string) string { return expand(s, func(name string) string { return env[name] }) }
}

// overlay puts an env map over what it inherits. Its values may refer to each other, and to the
// inherited value of their own name. A name given with --set keeps that value.
func overlay(inherited shell.Env, layer map[string]spec.Text, set shell.Env) (shell.Env, error) {
	env := inherited.With()
	visited, size := map[string]bool{}, 0
	var lookup func(string) string
	lookup = func(name string) string {
		source, declared := layer[name]
		if _, fixed := set[name]; declared && !fixed && !visited[name] && size <= maxExpanded {
			visited[name] = true
			if value := expand(string(source), lookup); value != "" || env[name] == "" {
				env[name] = value
			}
			size += len(env[name])
		}
		return env[name]
	}
	names := make([]string, 0, len(layer))
	for name := range layer {
		names = append(names, name)
	}
	slices.Sort(names)
	for _, name := range names {
		lookup(name)
	}
	if size > maxExpanded {
		return nil, errTooLong
	}
	return env, nil
}

// Paste writes injected values over their names in shell text, so that they work inside single
// quotes too. It leaves to the shell any value that is secret, overridden, reassigned by the
// script, or has a character that a shell would act on.
func Paste(script string, injected, env shell.Env, secrets *secret.Masker) string {
	assigned := map[string]bool{}
	for _, match := range assignment.FindAllStringSubmatch(script, -1) {
		assigned[match[1]] = true
	}
	var out strings.Builder
	copied, openName := 0, -1 // openName is the end of a $NAME that pasted text would lengthen
	for _, at := range reference.FindAllStringIndex(script, -1) {
		token := script[at[0]:at[1]]
		name := strings.Trim(token, "${}")
		value, isInjected := injected[name]
		if isInjected && value == env[name] && at[0] != openName && !assigned[name] &&
			harmless.MatchString(value) && !secret.Named(name) && !secrets.Reveals(value) {
			out.WriteString(script[copied:at[0]] + value)
			copied = at[1]
		} else if !strings.HasSuffix(token, "}") {
			openName = at[1]
		}
	}
	return out.String() + script[copied:]
}

// reserved are the HYVE_ names that a step cannot set, so that "env | grep HYVE_" changes nothing.
var reserved = regexp.MustCompile(`^HYVE_(CLUSTER_(NAME|REGION|PROVIDER|TYPE|K8S_VERSION|ACCOUNT_ID|VPC_ID|KUBECONFIG|IP_ADDRESS|ACCESS_PORT|ID|STATUS|OIDC_URL)|REPOSITORY|REPOSITORY_PATH|REPO|HOME|GIT_TOKEN)$`)

// parseOutput reads a line HYVE_KEY=value.
func parseOutput(line string) (name, value string, ok bool) {
	name, value, ok = strings.Cut(strings.TrimSpace(line), "=")
	ok = ok && strings.HasPrefix(name, "HYVE_") && spec.IsVariableName(name) && !reserved.MatchString(name) && !strings.Contains(value, "\x00")
	return name, strings.TrimSpace(value), ok
}
