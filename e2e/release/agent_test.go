package release

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/hashicorp/yamux"
)

// firstAgent is the side of protocol 1 that release 853cf18's agent speaks. Agents in clusters
// outlive a server's upgrade, so it never changes. It answers in place of Kubernetes and Argo CD.
func firstAgent(t *testing.T, server, token string) {
	hello := `{"protocol":1,"version":"853cf18","allow":["argocd.test:443","argocd.test:80"],"kubernetes":true}`
	header := bearer(token)
	header.Set("User-Agent", "argosy-agent/853cf18")
	header.Set("Argosy-Agent-Token", token)
	header.Set("Argosy-Agent", base64.RawURLEncoding.EncodeToString([]byte(hello)))
	socket, reply, err := websocket.Dial(t.Context(), server+"/api/v1/agent", &websocket.DialOptions{HTTPHeader: header}) //nolint:bodyclose // Dial closes it
	if err != nil {
		t.Fatal(err)
	}
	if protocol, _ := strconv.Atoi(reply.Header.Get("Argosy-Protocol")); protocol < 1 {
		t.Fatal("the server states no protocol, so the agent would hang up")
	}
	config := yamux.DefaultConfig()
	config.MaxStreamWindowSize, config.LogOutput = 1<<20, io.Discard
	session := must(yamux.Server(websocket.NetConn(t.Context(), socket, websocket.MessageBinary), config))
	t.Cleanup(func() { _ = socket.CloseNow() })
	go func() {
		for {
			stream, err := session.Accept()
			if err != nil {
				return
			}
			go carry(stream)
		}
	}()
}

var (
	kubernetesReplies = map[string]string{
		"/version":      `{"gitVersion":"v1.31.7"}`,
		"/api/v1/nodes": `{"items":[{"metadata":{"name":"node"},"status":{"conditions":[{"type":"Ready","status":"True"}]}}]}`,
	}
	argoReplies = map[string]string{
		"/api/version":             `{"Version":"v3.1.0"}`,
		"/api/v1/session/userinfo": `{"loggedIn":true,"username":"argosy"}`,
		"/api/v1/applications": `{"metadata":{"resourceVersion":"1"},"items":[{"metadata":{"name":"tunnelled","namespace":"argocd","resourceVersion":"1"},
			"spec":{"project":"default","destination":{"server":"https://kubernetes.default.svc","namespace":"shop"}}}]}`,
	}
)

// carry serves one stream: a line with the target, a line with the verdict, and then the target's own bytes.
func carry(stream net.Conn) {
	defer stream.Close()
	reader := bufio.NewReader(stream)
	var target struct {
		Address    string `json:"address"`
		Kubernetes bool   `json:"kubernetes"`
	}
	line, _ := reader.ReadBytes('\n')
	if json.Unmarshal(line, &target) != nil {
		return
	}
	replies := kubernetesReplies
	if !target.Kubernetes {
		replies = argoReplies
		if target.Address != "argocd.test:80" {
			fmt.Fprintln(stream, `{"refusal":"the agent refused this address"}`)
			return
		}
	}
	fmt.Fprintln(stream, `{}`)
	request, err := http.ReadRequest(reader)
	if err != nil {
		return
	}
	body, status := replies[request.URL.Path], http.StatusOK
	if body == "" {
		body, status = `{"code":7,"message":"permission denied"}`, http.StatusForbidden
	}
	fmt.Fprintf(stream, "HTTP/1.1 %d \r\nContent-Type: application/json\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s", status, len(body), body)
}

func TestFirstAgentIsServed(t *testing.T) {
	t.Parallel()
	s := serve(t, nil, "--data-dir", t.TempDir())
	s.call("POST /clusters", `{"name":"edge"}`)
	firstAgent(t, s.url, as[string](at(s.call("POST /clusters/edge/token", ""), "token")))
	s.await("/clusters/edge", `"version":"853cf18"`)
	s.await("/clusters/edge", "1.31.7")

	const instance = `{"name":"edge","url":%q,"token":"token","cluster":"edge","viaAgent":true}`
	_, refusal := send(t, http.MethodPost, s.url+"/api/v1/instance-tests", fmt.Sprintf(instance, "https://argocd.test"), bearer(adminToken))
	if !strings.Contains(string(refusal), "the agent refused this address") {
		t.Errorf("the agent's refusal is not passed on: %s", refusal)
	}
	s.call("POST /instances", instance, "http://argocd.test")
	s.await("/services", `"tunnelled"`)
}
