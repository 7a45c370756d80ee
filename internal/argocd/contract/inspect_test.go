package contract

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

func (s server) pod(app string) value {
	return s.get(apps+"/"+app+"/resource-tree").at("nodes").where("kind", "Pod")
}

func TestTreeAndResources(t *testing.T) {
	s := connect(t)
	pod := s.pod("storefront")
	expect(t, pod, map[string]string{
		"parentRefs.0.kind": "ReplicaSet", "health.status": "Healthy", "info": `~{"name":"Containers","value":"1/1"}`,
	})
	expect(t, s.get(apps+"/ledger/resource-tree").at("nodes").where("kind", "Deployment"),
		map[string]string{"health.status": "Missing", "uid": "null"})
	expect(t, s.get(apps+"/unsynced/managed-resources"), map[string]string{"items.0.liveState": "null", "items.0.modified": "true"})

	managed := s.get(apps + "/payments/managed-resources").at("items")
	expect(t, managed.where("kind", "Secret"), map[string]string{"modified": "null", "targetState": `~"password":"++++++++"`})
	expect(t, managed.where("kind", "Deployment"), map[string]string{
		"modified": "true", "normalizedLiveState": `~"replicas":2`, "predictedLiveState": `~"replicas":1`,
	})

	crashing := s.get(fmt.Sprintf("%s/checkout/resource?version=v1&kind=Pod&namespace=shop&resourceName=%s",
		apps, s.pod("checkout").at("name")))
	expect(t, parse(t, crashing.at("manifest").String()), map[string]string{"status.containerStatuses.0.lastState.terminated.exitCode": "1"})

	for _, event := range s.get(fmt.Sprintf("%s/storefront/events?resourceNamespace=shop&resourceName=%s&resourceUID=%s",
		apps, pod.at("name"), pod.at("uid"))).at("items").items() {
		expect(t, event, map[string]string{"involvedObject.name": pod.at("name").String()})
	}
	actions := s.get(apps +
		"/storefront/resource/actions?group=apps&version=v1&kind=Deployment&namespace=shop&resourceName=storefront").at("actions")
	expect(t, actions.where("name", "restart"), map[string]string{"name": "restart", "disabled": "null"})
	expect(t, actions.where("name", "resume"), map[string]string{"disabled": "true"})
}

func TestLogs(t *testing.T) {
	s := connect(t)
	pod := s.pod("storefront").at("name").String()
	logs := apps + "/storefront/logs?namespace=shop&podName=" + pod
	next := s.stream(logs+"&container=app&tailLines=1", false)
	line := next()
	expect(t, line, map[string]string{"podName": pod, "last": "false", "content": "~level="})
	expect(t, next(), map[string]string{"last": "true", "content": ""})

	stamp, err := time.Parse(time.RFC3339Nano, line.at("timeStampStr").String())
	if err != nil {
		t.Fatal(err)
	}
	// Only sinceSeconds works: sinceTime is silently ignored.
	age := func(query string) time.Duration {
		first, _ := time.Parse(time.RFC3339Nano, s.stream(logs+"&container=app&follow=true&"+query, true)().at("timeStampStr").String())
		return stamp.Sub(first)
	}
	if recent, all := age("sinceSeconds=3"), age(fmt.Sprint("sinceTime.seconds=", stamp.Unix())); recent > 4*time.Second ||
		all < 5*time.Second {
		t.Errorf("the first line is %s old with sinceSeconds, and %s with sinceTime", recent, all)
	}

	expect(t, s.stream(logs+"&container=nope", false)(), map[string]string{
		"timeStamp": "null", "podName": "", "content": "~container nope is not valid",
	})
	expect(t, s.stream(logs+"&container=app&previous=true", false)(), map[string]string{
		"timeStamp": "null", "content": "~previous terminated container",
	})
}

func TestTerminal(t *testing.T) {
	s := connect(t)
	address := fmt.Sprintf("%s/terminal?container=app&appName=storefront&appNamespace=argocd&projectName=default&namespace=shop&pod=%s",
		s.url, s.pod("storefront").at("name"))
	dial := func(header, value string) (*websocket.Conn, int) {
		options := &websocket.DialOptions{HTTPClient: s.client, HTTPHeader: http.Header{header: {value}}}
		conn, response, err := websocket.Dial(s.ctx, address, options) //nolint:bodyclose // Dial closes it.
		if response == nil {
			t.Fatal(err)
		}
		return conn, response.StatusCode
	}
	if _, status := dial("Authorization", "Bearer "+s.operator); status != http.StatusBadRequest {
		t.Errorf("a bearer token: %d", status)
	}
	if _, status := dial("Cookie", "argocd.token="+s.viewer); status != http.StatusUnauthorized {
		t.Errorf("a token without the right: %d", status)
	}
	conn, status := dial("Cookie", "argocd.token="+s.operator)
	if conn == nil {
		t.Fatalf("the operator: %d", status)
	}
	defer conn.CloseNow() //nolint:errcheck // The server closes it first.
	var screen string
	read := func() error {
		var message struct{ Data string }
		err := wsjson.Read(s.ctx, conn, &message)
		screen += message.Data
		return err
	}
	err := read()
	// The image has no bash, and Argo CD's attempt to start it swallows the first input.
	for _, keys := range []string{"echo lost\r", "echo one    two\rexit\r"} {
		_ = wsjson.Write(s.ctx, conn, map[string]any{"operation": "stdin", "data": keys})
	}
	for err == nil {
		err = read()
	}
	if !strings.Contains(screen, "one two") || strings.Contains(screen, "lost") || websocket.CloseStatus(err) != -1 || s.ctx.Err() != nil {
		t.Errorf("want the command's output and no close frame, got %q and %v", screen, err)
	}
}
