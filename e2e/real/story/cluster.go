package story

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// Value is any JSON.
type Value struct{ JSON any }

// At follows a dotted path of keys and indexes, in which -1 is the last. What is missing is null.
func (v Value) At(path string) Value {
	for step := range strings.SplitSeq(path, ".") {
		index, err := strconv.Atoi(step)
		items := v.Items()
		if index < 0 {
			index += len(items)
		}
		if err == nil && index >= 0 && index < len(items) {
			v = items[index]
			continue
		}
		fields, _ := v.JSON.(map[string]any)
		v = Value{fields[step]}
	}
	return v
}

// Items are the values of a list.
func (v Value) Items() (items []Value) {
	list, _ := v.JSON.([]any)
	for _, item := range list {
		items = append(items, Value{item})
	}
	return items
}

// String gives text as it is, and anything else as JSON with sorted keys.
func (v Value) String() string {
	if text, ok := v.JSON.(string); ok {
		return text
	}
	data, _ := json.Marshal(v.JSON)
	return string(data)
}

func (s *Story) parse(text string) (v Value) {
	s.T.Helper()
	if err := json.Unmarshal([]byte(text), &v.JSON); err != nil {
		s.T.Fatalf("%v in %.500s", err, text)
	}
	return v
}

// Equal fails the test, and lets it go on, unless a value reads as wanted.
func (s *Story) Equal(what string, got, want any) {
	s.T.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		s.T.Errorf("%s is %v, want %v", what, got, want)
	}
}

// Kubectl runs kubectl, in the story's namespace unless -n names another.
func (s *Story) Kubectl(args ...string) string {
	s.T.Helper()
	return s.tool("", "kubectl", append([]string{"--kubeconfig", setting("KUBECONFIG", ""), "-n", s.Prefix}, args...)...)
}

// Apply applies manifests. One with no namespace goes to the story's.
func (s *Story) Apply(manifests ...string) {
	s.T.Helper()
	for _, manifest := range manifests {
		args := []string{"--kubeconfig", setting("KUBECONFIG", ""), "apply", "--validate=false", "-f", "-"}
		if !strings.Contains(manifest, "namespace:") {
			args = append(args, "-n", s.Prefix)
		}
		s.tool(manifest, "kubectl", args...)
	}
}

// Object reads KIND/NAME, from the story's namespace unless "-n" and another follow.
func (s *Story) Object(args ...string) Value {
	s.T.Helper()
	return s.parse(s.Kubectl(append([]string{"get", "-o", "json"}, args...)...))
}

// Patch merges JSON into an application, ApplicationSet or project, as in "appproject/NAME".
func (s *Story) Patch(object, patch string) {
	s.T.Helper()
	s.Kubectl("patch", "-n", s.ArgoNamespace, object, "--type", "merge", "--patch", s.Expand(patch))
}

// Sync policies for App and Application.
const (
	ByHand   = "{}"
	AutoSync = "{automated: {prune: true, selfHeal: true}}"
)

// Spec is that of an application of a folder, on one line. Each of more is a further field, such as "info: []".
func (s *Story) Spec(folder, namespace, policy string, more ...string) string {
	fields := append([]string{
		"project: $PREFIX", fmt.Sprintf(`source: {repoURL: "$REPO", targetRevision: $PREFIX, path: %q}`, folder),
		fmt.Sprintf(`destination: {server: "$SERVER", namespace: %q}`, namespace), "syncPolicy: " + policy,
	}, more...)
	return s.Expand("{" + strings.Join(fields, ", ") + "}")
}

// Application is a manifest, to Apply or to Commit for a parent.
func (s *Story) Application(short, spec string) string {
	return s.Expand(fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s, namespace: $ARGOCD}
spec: %s
`, s.Name(short), spec))
}

// ApplicationSet is the manifest of a set that makes an application of each folder. Each of more is a further field of its spec.
func (s *Story) ApplicationSet(short string, folders []string, policy string, more ...string) string {
	var elements []string
	for _, folder := range folders {
		elements = append(elements, fmt.Sprintf("{name: %s, folder: %s}", s.Name(folder), folder))
	}
	return s.Expand(fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: %s, namespace: $ARGOCD}
spec:
  generators: [{list: {elements: [%s]}}]
  template:
    metadata: {name: "{{name}}"}
    spec: %s
  %s
`, s.Name(short), strings.Join(elements, ", "), s.Spec("{{folder}}", s.Prefix, policy), strings.Join(more, "\n  ")))
}

// App makes an application of a folder in the story's namespace, and gives its name.
func (s *Story) App(folder, policy string, more ...string) string {
	s.T.Helper()
	s.Apply(s.Application(folder, s.Spec(folder, s.Prefix, policy, more...)))
	return s.Name(folder)
}

// Parent makes an application of a folder of applications or sets, and gives its name.
func (s *Story) Parent(folder, policy string, more ...string) string {
	s.T.Helper()
	s.Apply(s.Application(folder, s.Spec(folder, s.ArgoNamespace, policy, more...)))
	return s.Name(folder)
}

var argoClient = &http.Client{
	Timeout:   Patience,
	Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: setting("INSECURE", "") == "true"}}, // Asked for.
}

// TryArgo calls Argo CD as its admin, at a path below /api/v1.
func (s *Story) TryArgo(method, path, body string) (status int, reply Value) {
	s.T.Helper()
	url := strings.TrimSuffix(setting("URL", ""), "/") + "/api/v1" + path
	request, err := http.NewRequestWithContext(s.T.Context(), method, url, strings.NewReader(body))
	s.Must(err)
	request.Header.Set("Authorization", "Bearer "+setting("TOKEN", ""))
	request.Header.Set("Content-Type", "application/json")
	response, err := argoClient.Do(request)
	s.Must(err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	s.Must(err)
	return response.StatusCode, s.parse(string(data))
}

// Argo is TryArgo for a call that must succeed.
func (s *Story) Argo(method, path, body string) Value {
	s.T.Helper()
	status, reply := s.TryArgo(method, path, body)
	if status != http.StatusOK {
		s.T.Fatalf("%s %s: %d %s", method, path, status, reply)
	}
	return reply
}

// Get reads an application. One that does not exist has no fields but an error's.
func (s *Story) Get(app string) Value {
	s.T.Helper()
	_, reply := s.TryArgo(http.MethodGet, "/applications/"+app, "")
	return reply
}

// Refresh has Argo CD compare applications with Git, and waits until it has.
func (s *Story) Refresh(apps ...string) {
	s.T.Helper()
	for _, app := range apps {
		s.Argo(http.MethodGet, "/applications/"+app+"?refresh=normal", "")
	}
}

// AwaitApp waits until an application is in a sync state and health, with no operation. An empty word matches any.
func (s *Story) AwaitApp(app, sync, health string) (found Value) {
	s.T.Helper()
	s.Await(fmt.Sprintf("%s to be %s %s", app, sync, health), func() (any, bool) {
		found = s.Get(app)
		status := found.At("status")
		is := func(path, want string) bool { return want == "" || status.At(path).String() == want }
		seen := fmt.Sprint(status.At("sync.status"), status.At("health"), status.At("operationState.message"), status.At("conditions"))
		return seen, status.JSON != nil && is("sync.status", sync) && is("health.status", health) && found.At("operation").JSON == nil
	})
	return found
}

// Deploy brings an application to the branch's head without Argosy, by auto-sync if that is on, and waits for a health.
func (s *Story) Deploy(app, health string) {
	s.T.Helper()
	s.AwaitApp(app, "", "")
	s.Refresh(app)
	now := s.Get(app)
	if automated := now.At("spec.syncPolicy.automated"); automated.JSON == nil || automated.At("enabled").JSON == false {
		s.Argo(http.MethodPost, "/applications/"+app+"/sync", "{}")
	}
	s.AwaitApp(app, "Synced", health)
}

// Running gives the version that a Workload's Deployment is set to.
func (s *Story) Running(name string) string {
	s.T.Helper()
	return s.Object("deployment/" + name).At("spec.template.metadata.labels.version").String()
}
