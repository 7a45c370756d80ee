package shell

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"argosy.example/argosy/internal/lib/text"
)

// Env is an environment. Each command gets its own; the process's is never changed.
type Env map[string]string

// ProcessEnv reads the process's environment.
func ProcessEnv() Env {
	env := Env{}
	for _, pair := range os.Environ() {
		if name, value, ok := strings.Cut(pair, "="); ok && name != "" {
			if runtime.GOOS == "windows" {
				name = strings.ToUpper(name)
			}
			env[name] = value
		}
	}
	return env
}

// With gives a copy with the layers over it, the last on top.
func (e Env) With(layers ...Env) Env {
	merged := make(Env, len(e))
	maps.Copy(merged, e)
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	return merged
}

// List gives NAME=value pairs.
func (e Env) List() []string {
	pairs := make([]string, 0, len(e))
	for _, name := range slices.Sorted(maps.Keys(e)) {
		pairs = append(pairs, name+"="+e[name])
	}
	return pairs
}

var dotEnvEntry = regexp.MustCompile(`^(?:export\s+)?([A-Za-z_][\w.]*)[ \t]*=(?:[ \t]*"((?:[^"\\]|\\.)*)"[ \t]*(?:#.*)?|[ \t]*'([^']*)'[ \t]*(?:#.*)?|(.*))(?:\n|$)`)

// ReadDotEnv reads the .env file of a directory, if it has one. Values are not expanded.
func ReadDotEnv(dir string) (Env, error) {
	file := filepath.Join(dir, ".env")
	if info, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
		return nil, nil
	}
	data, err := text.ReadFile(file)
	if err != nil {
		return nil, err
	}
	env, unescape := Env{}, strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`)
	for rest := strings.TrimLeft(string(data), " \t\n"); rest != ""; rest = strings.TrimLeft(rest, " \t\n") {
		if rest[0] == '#' {
			_, rest, _ = strings.Cut(rest, "\n")
			continue
		}
		match := dotEnvEntry.FindStringSubmatch(rest)
		if match == nil {
			line := 1 + strings.Count(string(data[:len(data)-len(rest)]), "\n")
			return nil, fmt.Errorf("%s:%d: cannot read this line; write NAME=value", file, line)
		}
		bare, _, _ := strings.Cut(match[4], " #")
		env[match[1]] = unescape.Replace(match[2]) + match[3] + strings.TrimSpace(bare)
		rest = rest[len(match[0]):]
	}
	return env, nil
}
