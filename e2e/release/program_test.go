package release

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"argosy.example/argosy/internal/store/storetest"
)

const (
	root       = "../.."
	adminToken = "the-admin-token-of-the-release-tests"
	// century keeps what a release stored from ageing out.
	century = "5200w"
)

// argosy is the path of this checkout's program.
var argosy string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "argosy-release-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	argosy = filepath.Join(dir, "argosy")
	output, err := exec.CommandContext(context.Background(), "go", "build", "-o", argosy, root+"/cmd/argosy").CombinedOutput()
	if err != nil {
		log.Panicf("%s\n%s", err, output)
	}
	storetest.Main(m)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func eachRelease(t *testing.T, test func(t *testing.T, dir string)) {
	releases := must(os.ReadDir("testdata"))
	if len(releases) == 0 {
		t.Fatal("testdata holds no release")
	}
	for _, entry := range releases {
		t.Run(entry.Name(), func(t *testing.T) { test(t, must(filepath.Abs(filepath.Join("testdata", entry.Name())))) })
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// command runs a program with none of the developer's settings.
func command(t *testing.T, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "AWS_EC2_METADATA_DISABLED=true", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
	return cmd
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %s\n%s%s", cmd, err, stdout, &stderr)
	}
	return string(stdout)
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	return output(t, command(t, program, args...))
}

// start runs a server until stop is called or the test ends, and gives the first loopback URL that it prints.
func start(t *testing.T, cmd *exec.Cmd) (url string, stop func()) {
	t.Helper()
	file := must(os.Create(filepath.Join(t.TempDir(), "log")))
	cmd.Stdout, cmd.Stderr = file, file
	check(cmd.Start())
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	stop = sync.OnceFunc(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		<-exited
		_ = file.Close()
	})
	t.Cleanup(func() {
		stop()
		if t.Failed() {
			t.Logf("%s printed:\n%s", cmd, must(os.ReadFile(file.Name())))
		}
	})
	address := regexp.MustCompile(`(http://127\.0\.0\.1:[1-9]\d*)\D`)
	eventually(t, "the server to start", func() bool {
		if len(exited) > 0 {
			t.Fatal("the server exited")
		}
		if match := address.FindSubmatch(must(os.ReadFile(file.Name()))); match != nil {
			url = string(match[1])
		}
		return url != ""
	})
	return url, stop
}

// server is a running 'argosy serve', called as its admin.
type server struct {
	t    *testing.T
	url  string
	stop func()
}

func serve(t *testing.T, env []string, args ...string) *server {
	t.Helper()
	cmd := command(t, argosy, "serve", "--listen", "127.0.0.1:0", "--event-retention", century, "--log-retention", century, "--session-life", century)
	cmd.Args = append(cmd.Args, args...)
	cmd.Env = append(append(cmd.Env, "ARGOSY_ADMIN_TOKEN="+adminToken), env...)
	url, stop := start(t, cmd)
	s := &server{t, url, stop}
	eventually(t, "the server to be ready", func() bool {
		status, _ := send(t, http.MethodGet, url+"/readyz", "", nil)
		return status == http.StatusOK
	})
	return s
}

func send(t *testing.T, method, url, body string, header http.Header) (int, []byte) {
	request := must(http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body)))
	if header != nil {
		request.Header = header
	}
	request.Header.Set("Content-Type", "application/json")
	reply, err := http.DefaultClient.Do(request)
	check(err)
	defer reply.Body.Close()
	return reply.StatusCode, must(io.ReadAll(reply.Body))
}

func bearer(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }

// call takes a route such as "GET /clusters". A reply that is not JSON comes back as a list of lines.
func (s *server) call(route, body string, args ...any) any {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	status, data := send(s.t, method, s.url+"/api/v1"+path, fmt.Sprintf(body, args...), bearer(adminToken))
	if status >= http.StatusMultipleChoices {
		s.t.Fatalf("%s answered %d: %s", route, status, data)
	}
	var reply any
	if json.Unmarshal(data, &reply) == nil {
		return reply
	}
	var lines []any
	for line := range strings.Lines(string(data)) {
		if !strings.HasPrefix(line, "[argosy] ") { // a notice among a log's lines
			lines = append(lines, line)
		}
	}
	return lines
}

func (s *server) get(path string) any {
	s.t.Helper()
	return s.call("GET "+path, "")
}

// await polls a path until its JSON holds some text.
func (s *server) await(path, text string) {
	s.t.Helper()
	eventually(s.t, text+" in "+path, func() bool {
		_, data := send(s.t, http.MethodGet, s.url+"/api/v1"+path, "", bearer(adminToken))
		return bytes.Contains(data, []byte(text))
	})
}

type object = map[string]any

// at follows keys through JSON objects, and gives nil where there is none.
func at(value any, keys ...string) any {
	for _, key := range keys {
		fields, _ := value.(object)
		value = fields[key]
	}
	return value
}

// as gives the zero value for JSON of another type.
func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

func readJSON(path string, into any) { check(json.Unmarshal(must(os.ReadFile(path)), into)) }

func write(path string, data []byte) {
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, data, 0o600))
}
