package contract

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"argosy.example/argosy/internal/argocd/sim"
)

const apps = "/api/v1/applications"

type server struct {
	t                        *testing.T
	ctx                      context.Context
	client                   *http.Client
	url, scratch             string
	nobody, viewer, operator string
}

func connect(t *testing.T) server {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	t.Cleanup(cancel)
	if url := os.Getenv("ARGOCD_CONTRACT_URL"); url != "" {
		transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: os.Getenv("ARGOCD_CONTRACT_INSECURE") == "true"}} // Asked for.
		token := func(account string) string {
			value := strings.TrimSpace(os.Getenv("ARGOCD_CONTRACT_" + account + "_TOKEN"))
			if value == "" {
				t.Fatalf("set ARGOCD_CONTRACT_%s_TOKEN", account)
			}
			return value
		}
		return server{t, ctx, &http.Client{Transport: transport}, strings.TrimSuffix(url, "/"), os.Getenv("ARGOCD_CONTRACT_APP"),
			token("NOBODY"), token("VIEWER"), token("OPERATOR")}
	}
	argo := sim.New(sim.Options{})
	argo.Populate()
	argo.Add(sim.App("scratch"))
	listener := httptest.NewServer(argo)
	t.Cleanup(listener.Close)
	t.Cleanup(argo.Close)
	return server{t, ctx, listener.Client(), listener.URL, "scratch", argo.Token(sim.Nobody), argo.Token(sim.Viewer), argo.Token(sim.Operator)}
}

func (s server) request(token, method, path, body string) *http.Request {
	request, err := http.NewRequestWithContext(s.ctx, method, s.url+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	request.Header.Set("Content-Type", "application/json")
	return request
}

func (s server) send(request *http.Request) (status int, body string) {
	s.t.Helper()
	response, err := s.client.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	return response.StatusCode, string(data)
}

// call is a request by the operator that must succeed.
func (s server) call(method, path, body string) value {
	s.t.Helper()
	status, reply := s.send(s.request(s.operator, method, path, body))
	if status != http.StatusOK {
		s.t.Fatalf("%s %s: %d %s", method, path, status, reply)
	}
	return parse(s.t, reply)
}

func (s server) get(path string) value {
	s.t.Helper()
	return s.call(http.MethodGet, path, "")
}

// stream gives a function that reads the next message.
func (s server) stream(path string, sse bool) func() value {
	s.t.Helper()
	request := s.request(s.operator, http.MethodGet, path, "")
	if sse {
		request.Header.Set("Accept", "text/event-stream")
	}
	response, err := s.client.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { response.Body.Close() })
	lines := bufio.NewScanner(response.Body)
	lines.Buffer(nil, 1<<20)
	return func() value {
		s.t.Helper()
		for lines.Scan() {
			if data, framed := strings.CutPrefix(lines.Text(), "data: "); data != "" && data != ":" {
				if framed != sse {
					s.t.Fatalf("wrong framing: %.80s", lines.Text())
				}
				return parse(s.t, data).at("result")
			}
		}
		s.t.Fatalf("%s ended: %v", path, lines.Err())
		return value{}
	}
}

// A value is JSON read without the simulator's types, so that their mistakes show.
type value struct{ any }

func parse(t *testing.T, text string) (v value) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v.any); err != nil {
		t.Fatalf("%v in %.200s", err, text)
	}
	return v
}

// at follows a dotted path of keys and indexes.
func (v value) at(path string) value {
	for step := range strings.SplitSeq(path, ".") {
		if i, err := strconv.Atoi(step); err == nil && i < len(v.items()) {
			v = v.items()[i]
			continue
		}
		fields, _ := v.any.(map[string]any)
		v = value{fields[step]}
	}
	return v
}

func (v value) items() (items []value) {
	list, _ := v.any.([]any)
	for _, item := range list {
		items = append(items, value{item})
	}
	return items
}

func (v value) where(path, want string) value {
	for _, item := range v.items() {
		if item.at(path).String() == want {
			return item
		}
	}
	return value{}
}

func (v value) String() string {
	if text, ok := v.any.(string); ok {
		return text
	}
	data, _ := json.Marshal(v.any)
	return string(data)
}

// expect checks paths against their values. One that starts with ~ need only be contained.
func expect(t *testing.T, v value, want map[string]string) {
	t.Helper()
	for _, difference := range differences(v, want) {
		t.Error(difference)
	}
}

func differences(v value, want map[string]string) (found []string) {
	for path, wanted := range want {
		got := v.at(path).String()
		if part, loose := strings.CutPrefix(wanted, "~"); got != wanted && (!loose || !strings.Contains(got, part)) {
			found = append(found, fmt.Sprintf("%s is %.300s, want %s", path, got, wanted))
		}
	}
	return found
}
