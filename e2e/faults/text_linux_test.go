package faults

import (
	"bytes"
	"encoding/base64"
	"encoding/csv"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/cli"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
)

// cli runs a command line against the server, and gives all that it printed.
func (p *process) cli(args ...string) (output string, status int) {
	var out bytes.Buffer
	env := map[string]string{"ARGOSY_URL": p.URL, "ARGOSY_TOKEN": AdminToken, "ARGOSY_ENCRYPTION_KEY": key}
	app := &cli.App{In: strings.NewReader(""), Out: &out, Err: &out, Getenv: func(name string) string { return env[name] }}
	status = app.Run(p.t.Context(), args)
	return out.String(), status
}

// inbox takes alerts, and hands on their bodies.
func inbox(t *testing.T) (url string, bodies chan []byte) {
	bodies = make(chan []byte, 100)
	web := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- body
	}))
	t.Cleanup(web.Close)
	return web.URL, bodies
}

// hostile is a formula, markup, a Slack mention, quotes, and what clears, retitles and reverses a terminal.
const hostile = "=MARK(1) <img src=x><!channel> `*b*` \"q\",'q' \x1b[2J\x1b]0;t\x07\u009b2J\u202e\r@x"

func hostileApp(name string) sim.Application {
	app := sim.App(name)
	app.Metadata.Labels = map[string]string{hostile: hostile}
	app.Metadata.Annotations = map[string]string{"owner": hostile, "runbook": hostile}
	app.Spec.Project, app.Spec.Source.Path = hostile, hostile
	app.Spec.Destination = sim.Destination{Name: hostile, Namespace: hostile}
	return app
}

func TestHostileTextStaysText(t *testing.T) {
	t.Parallel()
	server, argo := newProcess(t, "--data-dir", t.TempDir()).start(), StartArgo(t, sim.Options{LogInterval: -1})
	app := hostileApp("web")
	workload := sim.Workload{Name: "web", Image: hostile + ":1", Config: map[string]string{hostile: hostile}}
	argo.Commit(sim.Commit{Source: *app.Spec.Source, Author: hostile, Message: hostile, Date: time.Now().Add(-time.Hour), Workload: workload})
	argo.Add(app, hostileApp(hostile).OwnedBy(hostile))
	server.add(argo, api.InstanceChange{Title: new(hostile), Project: new("=MARK(1) <b>")})
	if out, status := server.cli("sync", "web", "--yes", "--wait", "--settle", "0", "--reason", hostile); status != 0 {
		t.Fatal(out)
	}
	argo.FailAt(time.Now(), "web", sim.CrashLoop, hostile)
	argo.Log("web", argo.Pods("web")[0], hostile)
	argo.Push("web", hostile, func(w *sim.Workload) { w.Config[hostile] += hostile })
	argo.Update("web", func(app *sim.Application) {
		app.Status.OperationState.Message, app.Status.OperationState.Operation.InitiatedBy.Username = hostile, hostile
	})

	check(t, server.post("/instances/eu/refresh", nil))
	slack, posts := inbox(t)
	check(t, server.post("/alert-rules", map[string]any{"name": "broken", "when": "degraded", "forSeconds": 0, "receivers": []fleet.Receiver{{Kind: "slack", URL: slack}}}))
	var post struct{ Text string }
	Eventually(t, "a post to Slack", func() (int, bool) { return len(posts), len(posts) > 0 })
	check(t, json.Unmarshal(<-posts, &post))
	outsideCode := regexp.MustCompile("`[^`\n]*`|<http://127\\.0\\.0\\.1:\\d+/[^|<>\\s]*\\|Open in Argosy>").ReplaceAllString(post.Text, "")
	if !strings.Contains(post.Text, "&lt;!channel&gt;") || strings.Contains(post.Text, "<!") || strings.Contains(outsideCode, "MARK") || strings.ContainsAny(outsideCode, "<>*`") {
		t.Errorf("Slack got %q", post.Text)
	}

	// Only now, as the silence of an instance holds back the notices of its services.
	check(t, server.post("/silences", map[string]any{"subject": "instance eu", "reason": hostile, "until": time.Now().Add(time.Hour)}))
	for _, line := range []string{
		"service list", "service get web", "env list", "cluster list", "run list", "run get web 2", "versions", "problems", "manifest web", "diff web",
		"logs web", "timeline", "alert firing", "silence list", "audit", "instance list", "sync web --prune", "pods web", "events web", "dashboard web", "doctor",
	} {
		var shown string
		for _, format := range [][]string{nil, {"-o", "json"}} {
			out, _ := server.cli(append(strings.Fields(line), format...)...)
			if shown += out; strings.ContainsAny(out, "\x1b\x07\u009b\u202e\r") {
				t.Errorf("%s %s printed %q", line, format, out)
			}
		}
		if !strings.Contains(shown, "MARK") && !slices.Contains([]string{"pods web", "events web", "dashboard web", "doctor"}, line) {
			t.Errorf("%s does not show the text, and so proves nothing: %s", line, shown)
		}
	}
	for _, line := range []string{"run list -o csv", "audit -o csv"} {
		out, _ := server.cli(strings.Fields(line)...)
		rows, err := csv.NewReader(strings.NewReader(out)).ReadAll()
		if err != nil || !strings.Contains(out, "'=MARK(1)") || strings.ContainsAny(out, "\x1b\r") {
			t.Errorf("%s gave %q, %v", line, out, err)
		}
		for _, row := range rows {
			for _, cell := range row {
				if strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 {
					t.Errorf("%s has the formula %q", line, cell)
				}
			}
		}
	}
}

// everyReply asks each route that reads and ends, about the service web, and gives the replies by path.
func (p *process) everyReply() map[string]string {
	replies := map[string]string{}
	fill := strings.NewReplacer(api.Prefix, "", "instances/{name}", "instances/eu", "clusters/{name}", "clusters/lab", "{instance}", "eu",
		"{appNamespace}", "argocd", "{name}", "web", "{number}", "1")
	for path, methods := range get[struct {
		Paths map[string]map[string]any `json:"paths"`
	}](p, "/openapi.json").Paths {
		if path = fill.Replace(path); methods["get"] == nil || strings.HasSuffix(path, "/stream") {
			continue
		}
		body, err := p.Open(p.t.Context(), http.MethodGet, path, nil, nil)
		if err != nil {
			replies[path] = err.Error()
			continue
		}
		data, err := io.ReadAll(body)
		check(p.t, err)
		replies[path], _ = string(data), body.Close()
	}
	return replies
}

func TestPlantedSecretsReachNoLogReplyFileOrBackup(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server, argo := newProcess(t, "--data-dir", dir).start(), StartArgo(t, sim.Options{})
	// It refuses everything and repeats what it was sent, as a careless gateway may.
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		_ = json.NewEncoder(w).Encode(map[string]string{"kind": "Status", "message": r.URL.Path + " " + r.Header.Get("Authorization") + " " + r.Header.Get("X-Key")})
	}))
	defer echo.Close()
	app := sim.App("web")
	app.Spec.Source.RepoURL = "https://bot:it's-planted-git@git.example.com/acme/apps.git"
	argo.Add(app)
	headers := &map[string]string{"X-Key": "planted-header"}
	server.add(argo, api.InstanceChange{Headers: headers})
	token := "planted-argo-token"
	argo.AcceptToken(token, sim.Operator)
	check(t, server.Do(t.Context(), http.MethodPatch, "/instances/eu", nil, map[string]string{"token": token}, nil))
	check(t, server.post("/clusters", api.NewCluster{Name: "lab", Kubeconfig: `{"apiVersion": "v1", "kind": "Config", "clusters": [{"name": "c", "cluster": {"server": "` + echo.URL +
		`"}}], "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}], "users": [{"name": "u", "user": {"token": "planted-kubeconfig"}}]}`}))
	check(t, server.post("/alert-rules", map[string]any{"name": "beat", "when": "heartbeat", "receivers": []fleet.Receiver{
		{Kind: "webhook", URL: strings.Replace(echo.URL, "://", "://bot:planted-password@", 1) + "/planted-path", Secret: "planted-signing-key"},
	}}))
	secrets := []string{"planted", base64.StdEncoding.EncodeToString([]byte("bot:planted-password")), AdminToken, key}
	for _, line := range []string{"token create ci --role viewer", "cluster token eu"} {
		out, status := server.cli(strings.Fields(line)...)
		made := regexp.MustCompile(`[A-Z2-7]{52}`).FindString(out)
		if secrets = append(secrets, made); status != 0 || made == "" {
			t.Fatalf("%s gave %s", line, out)
		}
	}

	places := map[string]string{}
	places["alert test"], _ = server.cli("alert", "test", "beat")
	places["a refused instance"] = server.post("/instances", api.NewInstance{Name: "us", InstanceChange: api.InstanceChange{URL: &echo.URL, Token: &token, Headers: headers}}).Error()
	stranger, _ := client.New(server.URL, "planted-wrong-token")
	places["a wrong token"] = stranger.Do(t.Context(), http.MethodGet, "/services", nil, nil, nil).Error()
	argo.Fail("web", sim.RepositoryDown)
	check(t, server.post("/instances/eu/refresh", nil))
	for path, reply := range server.everyReply() {
		places[path] = reply
	}
	argo.Inject(sim.Fault{Status: http.StatusUnauthorized, Body: `{"message":"planted-argo-token and planted-header are wrong"}`})
	check(t, server.post("/instances/eu/refresh", nil))
	for path, reply := range server.everyReply() {
		places[path+", when rejected"] = reply
	}

	backup := filepath.Join(t.TempDir(), "backup")
	if out, status := server.cli("backup", backup, "--data-dir", dir); status != 0 {
		t.Fatal(out)
	}
	data, err := os.ReadFile(backup)
	check(t, err)
	unpacker, _ := zstd.NewReader(nil)
	defer unpacker.Close()
	data, err = unpacker.DecodeAll(data[bytes.IndexByte(data, '\n')+1:], nil)
	check(t, err)
	places["the backup"] = string(data)
	for _, encoded := range regexp.MustCompile(`[A-Za-z0-9+/]{16,}=*`).FindAllString(string(data), -1) {
		binary, _ := base64.StdEncoding.DecodeString(encoded)
		places["the backup"] += string(binary)
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*.db*"))
	for _, file := range files {
		data, err := os.ReadFile(file)
		check(t, err)
		places["the files"] += string(data)
	}
	log, _ := json.Marshal(server.logged())
	places["the log"] = string(log)

	for place, proof := range map[string]string{"the backup": "git.example.com", "the files": "git.example.com", "the log": "Cannot list", "/services": "git.example.com", "/alert-rules": "beat"} {
		if !strings.Contains(places[place], proof) {
			t.Errorf("%s was not read: it lacks %s", place, proof)
		}
	}
	for place, content := range places {
		for _, secret := range secrets {
			if at := strings.Index(content, secret); at >= 0 {
				t.Errorf("%s has %q", place, content[max(0, at-120):min(len(content), at+60)])
			}
		}
	}
}
