package inspect_test

import (
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/service/inspect"
)

var silent = sim.Options{LogInterval: -1}

func TestLogsAreMergedByTimeBeyondTenPods(t *testing.T) {
	r := start(t, silent)
	r.add("web", sim.Workload{Replicas: 12, Sidecar: true})
	r.connect(sim.Operator)
	pods, lines := r.argo.Pods("web"), numbered("line", 0, 120)
	for i, line := range lines {
		r.argo.Log("web", pods[i*7%12], line)
	}
	if got := strings.Fields(r.expect("logs web --prefix=false", 0)); !slices.Equal(got, lines) {
		t.Errorf("got %v", got)
	}
	r.expect("logs web --tail 1 --pod "+pods[0]+" -c app", 0, pods[0]+"/app line-108\n", "!line-96")
	r.expect("logs web --search LINE-11 -o json", 0, `"total": 11`)
	r.expect("logs web --since 2999-01-01", 0, "!line")
	r.expect("logs web --tail -5", 2, "--tail")
	r.expect("logs web -c db", 1, "Choose from app, proxy")
	r.expect("logs web --pod other", 1, "has no pod")
	r.expect("logs web --previous", 1, "previous terminated container")
}

func TestLinesAreHarmlessAndLongOnesAreCut(t *testing.T) {
	r := start(t, silent)
	r.add("web", sim.Workload{})
	r.connect(sim.Operator)
	r.argo.Log("web", r.argo.Pods("web")[0], "\x1b[31mred\x1b[0m \x1b]0;title\x07\x1b[2Jclear\u202e\u009b", strings.Repeat("é\"<\\", 500_000), "after")
	output := r.expect("logs web", 0, "/app red clear\ufffd\ufffd\n", " [cut at 64 KiB]\n", "/app after\n", "!\x1b")
	if len(output) > fleet.MaxLogLine+1000 {
		t.Errorf("%d bytes", len(output))
	}
	r.expect("logs web --search clear -o json", 0, `clear\u202e\u009b"`)
	download, err := r.client.Open(t.Context(), http.MethodGet, client.ServicePath(key("web"))+"/logs", url.Values{"format": {"text"}, "tail": {"1"}}, nil)
	r.must(err)
	defer download.Close()
	if file, _ := io.ReadAll(download); !strings.HasSuffix(string(file), "Z "+r.argo.Pods("web")[0]+"/app after\n") {
		t.Errorf("the download is %q", file)
	}
}

func TestFollowingOutlastsBreaksAndARollout(t *testing.T) {
	r := start(t, silent)
	r.add("web", sim.Workload{})
	r.connect(sim.Operator)
	old := r.argo.Pods("web")[0]
	r.argo.Log("web", old, numbered("line", 0, 10)...)
	r.argo.Inject(sim.Fault{Path: "*/logs", CloseAfter: 3, Times: 2})
	out := r.follow("logs web -f --tail 5 --prefix=false")
	seen := func(line string) {
		r.eventually(line, func() bool { return strings.Contains(out.text(), line+"\n") })
	}
	seen("line-9")
	r.web.CloseClientConnections()
	r.argo.Log("web", old, numbered("line", 10, 20)...)
	seen("line-19")

	r.argo.Release("web", "2.0.0")
	r.argo.Sync("web", sim.Admin)
	r.eventually("the rollout", func() bool { return !slices.Contains(r.argo.Pods("web"), old) })
	r.argo.Log("web", r.argo.Pods("web")[0], numbered("line", 20, 30)...)
	seen("line-29")
	got := slices.DeleteFunc(strings.Split(strings.TrimSpace(out.text()), "\n"), func(line string) bool { return strings.Contains(line, "[argosy]") })
	if !slices.Equal(got, numbered("line", 5, 30)) {
		t.Errorf("got %v", got)
	}
	r.eventually("one stream", func() bool { return r.argo.LogStreams() == 1 })
}

func TestFollowersShareAStreamAndASlowOneIsToldWhatItLost(t *testing.T) {
	r := start(t, silent)
	r.add("web", sim.Workload{})
	r.connect(sim.Operator)
	pod := r.argo.Pods("web")[0]
	r.argo.Log("web", pod, "first")
	subject, err := r.inspector.Subject(get[fleet.Service](r, "web", "", nil))
	r.must(err)
	type tally struct{ lines, dropped atomic.Int64 }
	follow := func(pause func()) *tally {
		counts := new(tally)
		go subject.Logs(t.Context(), inspect.LogQuery{Follow: true, Tail: 100}, func(lines []fleet.LogLine) error { //nolint:errcheck // it ends with the test
			for _, line := range lines {
				if counts.dropped.Add(int64(line.Dropped)); !line.Notice {
					counts.lines.Add(1)
				}
			}
			pause()
			return nil
		})
		r.eventually("the first line", func() bool { return counts.lines.Load() == 1 })
		return counts
	}
	resume := make(chan struct{})
	stalled, quick := follow(func() { <-resume }), follow(func() {})
	if n := r.argo.Requests("*/logs"); n != 1 {
		t.Errorf("%d requests, want 1", n)
	}
	const burst = 10_000
	r.argo.Log("web", pod, numbered("line", 0, burst)...)
	r.eventually("every line at the quick reader", func() bool { return quick.lines.Load() == burst+1 })
	close(resume)
	r.eventually("every line accounted for", func() bool { return stalled.lines.Load()+stalled.dropped.Load() == burst+1 })
	if stalled.dropped.Load() == 0 {
		t.Error("the server held the whole burst for a stalled reader")
	}
}

func TestLogPosition(t *testing.T) {
	var position fleet.LogPosition
	read := func(seconds ...int64) (fresh []int64) {
		position.Resume()
		for _, s := range seconds {
			if position.Advance(time.Unix(s, 0)) {
				fresh = append(fresh, s)
			}
		}
		return fresh
	}
	if first, second := read(2, 1, 3, 3), read(2, 1, 3, 3, 3, 5, 4); !slices.Equal(first, []int64{2, 1, 3, 3}) || !slices.Equal(second, []int64{3, 5, 4}) {
		t.Errorf("got %v and then %v", first, second)
	}
}

func TestALogThatBreaksIsResumedOrElseFails(t *testing.T) {
	r := start(t, silent)
	r.add("web", sim.Workload{})
	r.connect(sim.Operator)
	r.argo.Log("web", r.argo.Pods("web")[0], "second")
	broken := sim.Fault{Path: "*/logs", Times: 1, Body: `{"result":{"content":"first","timeStamp":"2020-01-01T00:00:00Z"}}
{"error":{"grpc_code":14,"message":"the node went away"}}
`}
	r.argo.Inject(broken)
	r.expect("logs web --prefix=false", 0, "first\nsecond\n", "!incomplete")
	broken.Times = 0
	r.argo.Inject(broken)
	if output := r.expect("logs web --prefix=false", 1, "incomplete", "the node went away"); strings.Count(output, "first\n") != 1 {
		t.Errorf("got %s", output)
	}
}

func TestFollowingTakesUpANewTokenAndEndsWithItsInstance(t *testing.T) {
	r := start(t, silent)
	r.add("web", sim.Workload{})
	r.connect(sim.Operator)
	r.argo.Log("web", r.argo.Pods("web")[0], "first")
	follow := func() *transcript {
		out := r.follow("logs web -f")
		r.eventually("a line", func() bool { return strings.Contains(out.text(), "first") })
		return out
	}
	useToken := func(account string) {
		if status, output := r.runWith(t.Context(), strings.NewReader(r.argo.Token(account)), "instance", "update", "main", "--token-file", "-"); status != 0 {
			t.Fatal(output)
		}
	}
	out := follow()
	useToken(sim.Viewer)
	r.eventually("the new token's refusal", func() bool { return strings.Contains(out.text(), "logs, get") })
	useToken(sim.Operator)
	follow()
	r.must(r.client.Do(t.Context(), http.MethodDelete, "/instances/main", nil, nil, nil))
	r.eventually("no stream", func() bool { return r.argo.LogStreams() == 0 })
}
