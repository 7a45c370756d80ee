package sim

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"
)

const (
	maxLogPods = 10
	// keptLines is how many of its regular lines a container still has after rotation.
	keptLines = 500
)

type logLine struct {
	at   time.Time
	text string
}

// Log has the first container of a pod write lines now.
func (s *Server) Log(name, podName string, lines ...string) {
	s.LogAt(time.Time{}, name, podName, lines...)
}

// LogAt is Log for lines that all have one given time, as on a node whose clock differs.
func (s *Server) LogAt(at time.Time, name, podName string, lines ...string) {
	defer s.lock()()
	p := s.find(name).pod(podName)
	if p == nil {
		panic(fmt.Sprintf("sim: %s has no pod %q", name, podName))
	}
	container := p.containers()[0]
	for _, text := range lines {
		p.written[container] = append(p.written[container], logLine{cmp.Or(at, time.Now()), text})
	}
	s.wakeFollowers()
}

// LogStreams counts the open requests for logs.
func (s *Server) LogStreams() int {
	defer s.lock()()
	return s.streams
}

func (s *Server) wakeFollowers() {
	close(s.logsChanged)
	s.logsChanged = make(chan struct{})
}

// A logReader is a position in one container's log: the lines given to Log, and the regular ones.
type logReader struct {
	pod            *pod
	container      string
	written, ticks int
}

func (s *Server) readLog(r *logReader) []logLine {
	p := r.pod
	lines := slices.Clone(p.written[r.container][r.written:])
	r.written += len(lines)
	if interval := s.options.LogInterval; interval > 0 && p.running() && p.set != nil {
		end := time.Now()
		if !p.stopped.IsZero() {
			end = p.stopped
		}
		// Containers that started together must not write in step.
		phase, _ := strconv.ParseInt(digest(p.uid, r.container)[:8], 16, 64)
		start := p.started.Add(-time.Duration(phase) % interval)
		due := int(end.Sub(start)/interval) + 1
		if r.ticks == 0 {
			r.ticks = max(0, due-keptLines)
		}
		for ; r.ticks < due; r.ticks++ {
			lines = append(lines, logLine{start.Add(time.Duration(r.ticks) * interval), p.regularLine(r.container, r.ticks+1)})
		}
	}
	slices.SortStableFunc(lines, func(a, b logLine) int { return a.at.Compare(b.at) })
	return lines
}

func (p *pod) regularLine(container string, n int) string {
	path, took := []string{"/api/orders", "/api/cart", "/healthz", "/api/search"}[n%4], 3+(n*37+int(p.uid[0]))%90
	switch {
	case container == "proxy":
		return fmt.Sprintf("GET %s 200 %dms request=%d", path, took, n)
	case p.workload.JSONLogs && n%17 == 0:
		return fmt.Sprintf(`{"level":"warn","msg":"slow upstream","path":%q,"ms":%d,"request":%d}`, path, took*20, n)
	case p.workload.JSONLogs:
		return fmt.Sprintf(`{"level":"info","msg":"request served","path":%q,"status":200,"ms":%d,"request":%d}`, path, took, n)
	case n%17 == 0:
		return fmt.Sprintf("\x1b[33mlevel=warn\x1b[0m order=%d slow upstream took=%dms", n, took*20)
	}
	return fmt.Sprintf("level=info order=%d path=%s took=%dms", n, path, took)
}

// openLog gives Kubernetes' complaint when the log cannot be read.
func openLog(p *pod, q url.Values) (*logReader, string) {
	container, state := q.Get("container"), p.state()
	switch {
	case container == "" && len(p.containers()) > 1:
		return nil, fmt.Sprintf("a container name must be specified for pod %s, choose one of: %v", p.name, p.containers())
	case container == "":
		container = p.containers()[0]
	case !slices.Contains(p.containers(), container):
		return nil, fmt.Sprintf("container %s is not valid for pod %s", container, p.name)
	}
	switch {
	case q.Get("previous") == "true" && (state.restarts == 0 || container == "proxy"):
		return nil, fmt.Sprintf("previous terminated container %q in pod %q not found", container, p.name)
	case state.phase == "Pending" && p.scheduled():
		return nil, fmt.Sprintf("container %q in pod %q is waiting to start: %s", container, p.name, state.reason)
	}
	return &logReader{pod: p, container: container}, ""
}

func (s *Server) selectPods(r *http.Request, who caller) ([]*pod, error) {
	e, err := s.readable(r, who)
	if err != nil {
		return nil, err
	}
	if err := s.enforce(who, "logs", "get", e.rbacName()); err != nil {
		return nil, err
	}
	q := r.URL.Query()
	if name := r.PathValue("pod") + q.Get("podName"); name != "" {
		q.Set("kind", "Pod")
		q.Set("resourceName", name)
	}
	var pods []*pod
	for _, n := range e.tree() {
		if n.pod != nil && (matches(q, n.nodeRef, "resourceName") || matches(q, n.ParentRefs[0], "resourceName") ||
			matches(q, n.resource.ref(""), "resourceName")) {
			pods = append(pods, n.pod)
		}
	}
	if len(pods) > maxLogPods {
		return nil, refuse(codeInvalidArgument, "max pods to view logs are reached. Please provide more granular query")
	}
	return pods, nil
}

type podLine struct {
	logLine
	pod string
}

// backlog applies sinceSeconds and tailLines. Argo CD silently ignores sinceTime.seconds.
func backlog(lines []logLine, q url.Values) []logLine {
	var since time.Time
	if seconds, _ := strconv.Atoi(q.Get("sinceSeconds")); seconds > 0 {
		since = time.Now().Add(-time.Duration(seconds) * time.Second)
	}
	if tail, _ := strconv.Atoi(q.Get("tailLines")); tail > 0 {
		lines = lines[max(0, len(lines)-tail):]
	}
	return slices.DeleteFunc(lines, func(line logLine) bool { return line.at.Before(since) })
}

func (s *Server) streamLogs(w http.ResponseWriter, r *http.Request) {
	out, q := newStream(w, r), r.URL.Query()
	var (
		readers []*logReader
		batch   []podLine
		wake    chan struct{}
		found   bool
	)
	// collect reads what is new, and drops the readers whose container has ended.
	collect := func(filter func([]logLine) []logLine) {
		readers = slices.DeleteFunc(readers, func(reader *logReader) bool {
			for _, line := range filter(s.readLog(reader)) {
				batch = append(batch, podLine{line, reader.pod.name})
			}
			return q.Get("follow") != "true" || !reader.pod.stopped.IsZero() || !reader.pod.running()
		})
		wake = s.logsChanged
	}
	err := s.asCaller(r, func(who caller) error {
		pods, err := s.selectPods(r, who)
		for _, p := range pods {
			if reader, complaint := openLog(p, q); reader != nil {
				readers = append(readers, reader)
			} else {
				batch = append(batch, podLine{logLine: logLine{text: complaint}})
			}
		}
		collect(func(lines []logLine) []logLine { return backlog(lines, q) })
		found = len(pods) > 0
		if found {
			s.streams++
		}
		return err
	})
	if err != nil {
		out.fail(err)
	}
	if !found {
		return
	}
	defer func() {
		defer s.lock()()
		s.streams--
	}()
	tick := time.NewTicker(max(s.options.LogInterval/2, 20*time.Millisecond))
	defer tick.Stop()
	for sendLines(out, batch) {
		if len(readers) == 0 {
			out.send(logEntry(podLine{logLine: logLine{at: time.Now()}}, true))
			return
		}
		select {
		case <-wake:
		case <-tick.C:
		case <-r.Context().Done():
			return
		case <-s.ctx.Done():
			return
		}
		s.mu.Lock()
		batch = batch[:0]
		collect(func(lines []logLine) []logLine { return lines })
		s.mu.Unlock()
	}
}

func sendLines(out *stream, lines []podLine) bool {
	slices.SortStableFunc(lines, func(a, b podLine) int { return a.at.Compare(b.at) })
	for _, line := range lines {
		if !out.send(logEntry(line, false)) {
			return false
		}
	}
	return out.flush()
}

func logEntry(line podLine, last bool) []byte {
	stamp := "null"
	if !line.at.IsZero() {
		stamp = strconv.Quote(line.at.UTC().Format(time.RFC3339))
	}
	return fmt.Appendf(nil, `{"result":{"content":%s,"timeStamp":%s,"last":%t,"timeStampStr":%q,"podName":%q}}`,
		encode(line.text), stamp, last, line.at.UTC().Format(time.RFC3339Nano), line.pod)
}
