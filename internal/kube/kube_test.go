package kube

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"argosy.example/argosy/internal/fleet"
)

func serve(t *testing.T, routes map[string]http.HandlerFunc) *Client {
	mux := http.NewServeMux()
	for pattern, handler := range routes {
		mux.HandleFunc(pattern, handler)
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	address, _ := url.Parse(server.URL)
	return New("edge", address, server.Client().Transport)
}

func reply(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

var web = fleet.ResourceRef{Namespace: "shop", Name: "web"}

func TestWithNoMetricsAPIKubeletsAreAsked(t *testing.T) {
	c := serve(t, map[string]http.HandlerFunc{
		"/api/v1/nodes/up/proxy/stats/summary": reply(200, `{"pods": [{"podRef": {"name": "web"}, "containers": [
			{"name": "app", "cpu": {"usageNanoCores": 250500000}, "memory": {"workingSetBytes": 4096}}, {"name": "new", "cpu": {}}]}]}`),
		"/api/v1/nodes/down/":   reply(503, ""),
		"/api/v1/nodes/closed/": reply(403, ""),
	})
	measured, err := c.Usage(t.Context(), "shop", []string{"down", "up"})
	if err != nil || len(measured) != 1 {
		t.Fatalf("got %+v, %v", measured, err)
	}
	var pod Pod
	_ = json.Unmarshal([]byte(`{"spec": {"containers": [{"name": "app", "resources": {"requests": {"cpu": "0.5"}, "limits": {"memory": "1Gi"}}},
		{"name": "new", "resources": {"requests": {"cpu": "100m"}}}]}}`), &pod)
	got := pod.Against(measured[0])
	if *got.CPU != 250.5 || *got.Memory != 4096 || got.CPURequest != 600 || got.MemoryLimit != 0 || got.Containers[0].MemoryLimit != 1<<30 || got.Containers[1].CPU != nil {
		t.Errorf("got %+v", got)
	}
	if _, err := c.Usage(t.Context(), "shop", []string{"closed"}); fleet.CodeOf(err) != fleet.Forbidden || !strings.Contains(err.Error(), "nodes/proxy") {
		t.Errorf("got %v", err)
	}
}

func TestAPodsStatusReadsAsInKubectl(t *testing.T) {
	for want, manifest := range map[string]string{
		"Running":          `{"status": {"phase": "Running", "containerStatuses": [{"state": {"terminated": {"reason": "Completed"}}}, {}]}}`,
		"Completed":        `{"status": {"phase": "Succeeded", "containerStatuses": [{"state": {"terminated": {"reason": "Completed"}}}]}}`,
		"CrashLoopBackOff": `{"status": {"phase": "Running", "containerStatuses": [{}, {"state": {"waiting": {"reason": "CrashLoopBackOff"}}}]}}`,
		"Init:1/2":         `{"spec": {"initContainers": [{}, {}]}, "status": {"initContainerStatuses": [{"state": {"terminated": {}}}, {}]}}`,
		"Terminating":      `{"metadata": {"deletionTimestamp": "2026-03-01T10:00:00Z"}, "status": {"phase": "Running"}}`,
		"Evicted":          `{"status": {"phase": "Failed", "reason": "Evicted"}}`,
	} {
		var pod Pod
		if err := json.Unmarshal([]byte(manifest), &pod); err != nil || pod.Summary().Status != want {
			t.Errorf("got %q, %v; want %q", pod.Summary().Status, err, want)
		}
	}
}

func TestAnOverlongLogLineIsCut(t *testing.T) {
	c := serve(t, map[string]http.HandlerFunc{"/": reply(200, "2026-03-01T10:00:00Z "+strings.Repeat("x", 1<<20)+"\n2026-03-01T10:00:01Z last")})
	var got []string
	err := c.Logs(t.Context(), fleet.LogRequest{Pod: web}, func(line fleet.LogLine) error {
		got = append(got, fmt.Sprint(len(line.Text), line.Cut, line.Time.Second()))
		return nil
	})
	if want := "65536 true 0, 4 false 1"; err != nil || strings.Join(got, ", ") != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAShellKeepsCharactersWhole(t *testing.T) {
	c := serve(t, map[string]http.HandlerFunc{"/": func(w http.ResponseWriter, r *http.Request) {
		socket, _ := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"v4.channel.k8s.io"}})
		defer socket.CloseNow() //nolint:errcheck // the test is over
		send := func(message string) { _ = socket.Write(r.Context(), websocket.MessageBinary, []byte(message)) }
		if r.FormValue("container") == "bare" {
			send("\x03" + `{"status": "Failure", "message": "exec: \"sh\": executable file not found in $PATH"}`)
			return
		}
		send("\x01caf\xc3")
		_, typed, _ := socket.Read(r.Context())
		send("\x01\xa9" + string(typed[1:]))
	}})
	terminal, err := c.Shell(t.Context(), web, "app")
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	_ = terminal.Write(t.Context(), "!")
	for _, want := range []string{"caf", "é!"} {
		if got, err := terminal.Read(); got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	if _, err := c.Shell(t.Context(), web, "bare"); err == nil || !strings.Contains(err.Error(), "has no shell") {
		t.Errorf("got %v", err)
	}
}
