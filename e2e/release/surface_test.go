package release

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A surface is a set of facts that programs may rely on, each one line. A later surface holds every
// fact of an earlier one, but for those that end in "required": these it may lose, and may not gain.
type surface map[string]bool

func (s surface) add(format string, args ...any) { s[fmt.Sprintf(format, args...)] = true }

// Help leaves these out, though kubeconfigs and scripts use them.
var (
	hiddenCommands = []string{"eks-token"}
	hiddenFlags    = map[string]string{"--yes": "command argosy ", "--no-kubelet": "command argosy cluster install"} // and where to look
)

func TestSurfaceIsKept(t *testing.T) {
	t.Parallel()
	today := readSurface(t)
	eachRelease(t, func(t *testing.T, dir string) {
		released := surface{}
		for line := range strings.Lines(string(must(os.ReadFile(filepath.Join(dir, "surface.txt"))))) {
			released[strings.TrimSpace(line)] = true
		}
		for _, fact := range slices.Sorted(maps.Keys(released)) {
			if !today[fact] && !strings.HasSuffix(fact, " required") {
				t.Errorf("no longer true: %s", fact)
			}
		}
		for fact := range today {
			if released.forbids(fact) {
				t.Errorf("newly required: %s", fact)
			}
		}
	})
}

// forbids tells whether a fact demands more of an input that this surface had already.
func (s surface) forbids(fact string) bool {
	input, isDemand := strings.CutSuffix(fact, " required")
	if !isDemand || s[fact] {
		return false
	}
	parent := input[:strings.LastIndexAny(input, ". ")]
	return s[parent] || s[parent+" is object"]
}

func readSurface(t *testing.T) surface {
	s := surface{}
	s.addCommand(t, nil)
	for _, name := range hiddenCommands {
		s.addCommand(t, []string{name})
	}
	s.addVariables()
	s.addRoutes(t)
	for _, path := range must(filepath.Glob(root + "/schemas/*.json")) {
		var schema any
		readJSON(path, &schema)
		walker{s, schema, true}.walk("file "+filepath.Base(path)+" $", schema, nil)
	}
	return s
}

var (
	commandLine = regexp.MustCompile(`(?m)^([a-z][a-z0-9-]*)\t`)
	aliasesLine = regexp.MustCompile(`(?m)^Aliases:\n  (.*)`)
	flagLine    = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)( \S)?`)
)

func (s surface) addCommand(t *testing.T, words []string) {
	name := strings.Join(append([]string{"command argosy"}, words...), " ")
	help := run(t, argosy, append(slices.Clone(words), "--help")...)
	if !strings.Contains(help, "Usage:\n  "+strings.TrimPrefix(name, "command ")) {
		return
	}
	s.add("%s", name)
	if match := aliasesLine.FindStringSubmatch(help); match != nil {
		for _, alias := range strings.Split(match[1], ", ")[1:] {
			s.add("%s has the alias %s", name, alias)
		}
	}
	_, flags, _ := strings.Cut(help, "\nFlags:\n")
	for _, match := range flagLine.FindAllStringSubmatch(flags, -1) {
		flag := match[2]
		if match[3] != "" {
			flag += " VALUE"
		}
		s.add("%s takes %s", name, flag)
		if match[1] != "" {
			s.add("%s takes %s for %s", name, match[1], match[2])
		}
	}
	for flag, prefix := range hiddenFlags {
		if strings.HasPrefix(name, prefix) && command(t, argosy, append(slices.Clone(words), flag, "--help")...).Run() == nil {
			s.add("%s takes %s", name, flag)
		}
	}
	if !strings.Contains(help, " [command]\n") {
		return
	}
	completions := run(t, argosy, slices.Concat([]string{"__complete"}, words, []string{""})...)
	for _, match := range commandLine.FindAllStringSubmatch(completions, -1) {
		s.addCommand(t, append(slices.Clone(words), match[1]))
	}
}

// addVariables reads the source, since a program cannot be asked which variables it reads or sets.
func (s surface) addVariables() {
	literal := regexp.MustCompile(`"((?:ARGOSY|ARGOCD|HYVE)_[A-Z_]+)=?"`)
	for _, dir := range []string{"cmd", "internal"} {
		source := os.DirFS(filepath.Join(root, dir))
		check(fs.WalkDir(source, ".", func(path string, _ fs.DirEntry, err error) error {
			isTest := strings.HasSuffix(path, "_test.go") || strings.HasSuffix(filepath.Dir(path), "test")
			if err != nil || isTest || filepath.Ext(path) != ".go" {
				return err
			}
			for _, match := range literal.FindAllSubmatch(must(fs.ReadFile(source, path)), -1) {
				s.add("variable %s", match[1])
			}
			return nil
		}))
	}
}

func (s surface) addRoutes(t *testing.T) {
	running := serve(t, nil, "--data-dir", t.TempDir())
	defer running.stop()
	for _, path := range []string{"/healthz", "/readyz", "/metrics"} {
		status, body := send(t, http.MethodGet, running.url+path, "", bearer(adminToken))
		if status == http.StatusOK && !strings.Contains(string(body), "<html") {
			s.add("GET %s", path)
		}
	}
	var document any
	check(json.Unmarshal([]byte(run(t, argosy, "openapi")), &document))
	for path, methods := range as[object](at(document, "paths")) {
		for method, operation := range as[object](methods) {
			s.addOperation(strings.ToUpper(method)+" "+strings.TrimPrefix(path, "/api/v1"), document, operation)
		}
	}
}

func (s surface) addOperation(route string, document, operation any) {
	route = strings.Replace(route, "/services/{instance}/{appNamespace}/{name}", "/services/{service}", 1)
	s.add("%s", route)
	input, reply := walker{s, document, true}, walker{s, document, false}
	for _, parameter := range as[[]any](at(operation, "parameters")) {
		name := fmt.Sprintf("%s %s:%s", route, at(parameter, "in"), at(parameter, "name"))
		input.walk(name, at(parameter, "schema"), nil)
		if at(parameter, "required") == true {
			s.add("%s required", name)
		}
	}
	if at(operation, "requestBody", "required") == true {
		s.add("%s body required", route)
	}
	for _, content := range as[object](at(operation, "requestBody", "content")) {
		input.walk(route+" body", at(content, "schema"), nil)
	}
	for status, response := range as[object](at(operation, "responses")) {
		name := route + " " + status
		if status == "default" { // every route has the same errors
			name = "error"
		}
		s.add("%s", name)
		for mediaType, content := range as[object](at(response, "content")) {
			s.add("%s as %s", name, mediaType)
			reply.walk(name+" $", at(content, "schema"), nil)
		}
	}
}

// A walker states the facts of a JSON schema by path, so that a schema may be renamed.
type walker struct {
	surface
	document any
	isInput  bool
}

func (w walker) walk(path string, schema any, inside []string) {
	if ref := as[string](at(schema, "$ref")); ref != "" {
		if !slices.Contains(inside, ref) {
			w.walk(path, at(w.document, strings.Split(ref, "/")[1:]...), append(inside, ref))
		}
		return
	}
	if as[object](schema) == nil {
		return
	}
	types := as[[]any](at(schema, "type"))
	if single := as[string](at(schema, "type")); single != "" {
		types = []any{single}
	}
	if !w.isInput { // an input may take more types later, and a reply may not
		types = []any{strings.Trim(fmt.Sprint(slices.DeleteFunc(slices.Clone(types), func(t any) bool { return t == "null" })), "[]")}
	}
	for _, name := range types {
		w.add("%s is %s", path, cmp.Or(as[string](name), "anything"))
	}
	for _, value := range as[[]any](at(schema, "enum")) {
		w.add("%s may be %#v", path, value)
	}
	for name, field := range as[object](at(schema, "properties")) {
		w.walk(path+"."+name, field, inside)
	}
	for _, name := range as[[]any](at(schema, "required")) {
		if w.isInput && at(schema, "properties") != nil {
			w.add("%s.%s required", path, name)
		}
	}
	w.walk(path+"[]", at(schema, "items"), inside)
	w.walk(path+".*", at(schema, "additionalProperties"), inside)
	for _, keyword := range []string{"oneOf", "anyOf", "allOf"} {
		for _, choice := range as[[]any](at(schema, keyword)) {
			w.walk(path, choice, inside)
		}
	}
}
