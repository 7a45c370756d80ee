package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/cache"
	"argosy.example/argosy/internal/lib/text"
)

const (
	maxStreams = 200
	// While following, a line waits this long for earlier ones from other pods.
	mergeWindow = 150 * time.Millisecond
	// A feed that has just opened gets longer to send its first line.
	openingWindow = 750 * time.Millisecond
	maxMergeWait  = 3 * time.Second
)

// LogQuery picks a service's logs.
type LogQuery struct {
	Pod, Container   string // empty for all
	Follow, Previous bool
	Tail             int // lines of each container; 0 for all
	Since            time.Time
}

// Logs hands emit the lines of a service's containers, merged by time, in batches that it must not
// keep. When following, it picks up new pods and reconnects until ctx ends. Each container is a
// request of its own, so Argo CD's limit of ten pods does not apply.
func (s *Subject) Logs(ctx context.Context, q LogQuery, emit func([]fleet.LogLine) error) error {
	q.Follow = q.Follow && !q.Previous
	m := &merger{subject: s, query: q, emit: emit, wake: make(chan struct{}, 1), joined: map[string]bool{}}
	defer m.leaveAll()
	requests, err := s.logRequests(ctx, q)
	if err != nil {
		return err
	}
	if m.update(requests); len(requests) == 0 {
		m.notice("The service has no pods.")
	}
	// All of a later pod's log is new.
	m.query.Tail = 0
	updates := make(chan []podRequest)
	if q.Follow {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		go s.watchPods(ctx, m.query, updates)
	}
	return m.run(ctx, updates)
}

// A podRequest tells a pod from an earlier one of its name.
type podRequest struct {
	fleet.LogRequest
	uid string
}

func (r podRequest) id() string { return r.Pod.ID() + " " + r.uid + " " + r.Container }

func (s *Subject) logRequests(ctx context.Context, q LogQuery) ([]podRequest, error) {
	pods, err := s.Pods(ctx)
	if err != nil {
		return nil, err
	}
	if q.Pod != "" {
		pod, err := pickPod(pods, q.Pod)
		if err != nil {
			return nil, err
		}
		pods = []fleet.Pod{pod}
	}
	var requests []podRequest
	var others []string
	for _, pod := range pods[:min(len(pods), maxStreams+1)] {
		for _, c := range s.containers(ctx, pod) {
			switch {
			case q.Container != "" && c.Name != "" && c.Name != q.Container:
				others = append(others, c.Name)
			case q.Container != "" || !c.Init || strings.HasPrefix(pod.Status, "Init:"):
				requests = append(requests, podRequest{fleet.LogRequest{Pod: pod.Ref(), Container: cmp.Or(c.Name, q.Container),
					Follow: q.Follow && pod.Status != "Completed", Previous: q.Previous, Tail: q.Tail, Since: q.Since}, pod.UID})
			}
		}
	}
	if slices.Sort(others); len(requests) == 0 && len(others) > 0 {
		return nil, fleet.Errorf(fleet.NotFound, "There is no container %q. Choose from %s.", q.Container, some(slices.Compact(others), 10))
	}
	return requests, nil
}

// containers gives one without a name when the pod cannot be read, which does for most pods.
func (s *Subject) containers(ctx context.Context, pod fleet.Pod) []fleet.Container {
	detail, _ := cache.Share(ctx, s.cache, s.lastingKey("containers", pod.Template), 10*time.Minute, func(ctx context.Context) (fleet.PodDetail, error) {
		return s.workloads.Pod(ctx, pod.Ref())
	})
	if len(detail.Containers) == 0 {
		return []fleet.Container{{}}
	}
	return detail.Containers
}

func (s *Subject) watchPods(ctx context.Context, q LogQuery, updates chan<- []podRequest) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(s.life + s.life/10):
		}
		// A pod that is not found has gone; after any other failure, nothing is known.
		if requests, err := s.logRequests(ctx, q); err == nil || fleet.CodeOf(err) == fleet.NotFound {
			select {
			case updates <- requests:
			case <-ctx.Done():
			}
		}
	}
}

// reason words an error for a notice.
func reason(err error) string {
	if fleet.CodeOf(err) == fleet.Internal {
		return "Argo CD did not answer."
	}
	return err.Error()
}

// tail gives the last lines of one container's log.
func (s *Subject) tail(ctx context.Context, request fleet.LogRequest) ([]string, error) {
	var lines []string
	err := s.workloads.Logs(ctx, request, func(line fleet.LogLine) error {
		// The kubelet says this, as if the container had, when the log has been cleared away.
		if !line.Notice && !strings.HasPrefix(line.Text, "unable to retrieve container logs") {
			lines = append(lines[max(0, len(lines)+1-request.Tail):], text.Shorten(line.Text, 500))
		}
		return nil
	})
	return lines, err
}

func tooMany(n int) string {
	return fmt.Sprintf("Only the first %d containers are shown. Choose a pod or a container to see the others.", n)
}
