package inspect

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"argosy.example/argosy/internal/fleet"
)

const (
	// Pods that look alike fail alike, so only a few different ones are read.
	maxSuspects   = 3
	evidenceLines = 15
	// slowStart is how long a pod may be unscheduled or unready before that is a fault even without an event.
	slowStart = 2 * time.Minute
)

// A suspect is an unhealthy pod, with all that is known of it.
type suspect struct {
	fleet.Pod
	fleet.PodDetail
	owner    string
	warnings []fleet.KubernetesEvent // the newest first
}

// inquireWorkloads looks at unhealthy pods, and then at the rollouts that no pod explains.
func (q *inquiry) inquireWorkloads(ctx context.Context) {
	seen, rollouts := map[string]bool{}, 0
	for i, root := range q.tree {
		// A healthy owner's failed pods are its past, as is a hook that no sync waits for.
		if root.Depth > 0 || root.Health == fleet.Healthy || (root.Hook && q.Status != fleet.Running) {
			continue
		}
		explained := false
		for _, r := range family(q.tree, i) {
			pod := podOf(r)
			likeness := root.ID() + pod.Status
			if !r.IsPod() || r.Health == fleet.Missing || (!r.Unhealthy() && !failingStatus.MatchString(pod.Status)) || seen[likeness] || len(seen) == maxSuspects {
				continue
			}
			seen[likeness] = true
			if finding, found := q.judge(ctx, q.examine(ctx, &r, root.Title())); found {
				finding.Resource, explained = &r.ResourceRef, true
				q.add(finding)
			}
		}
		if root.Unhealthy() && (!explained || root.Kind == "Rollout") && rollouts < maxSuspects {
			if finding, found := q.judgeRollout(ctx, family(q.tree, i)); found {
				rollouts++
				q.add(finding)
			}
		}
	}
}

func (q *inquiry) examine(ctx context.Context, r *fleet.Resource, owner string) suspect {
	s := suspect{Pod: podOf(*r), owner: owner, warnings: q.warnings(ctx, r)}
	var err error
	if s.PodDetail, err = q.workloads.Pod(ctx, r.ResourceRef); err != nil {
		q.missed("Pod "+r.Name+" could not be read", err)
	}
	// The tree alone says much, where the pod's own status says nothing.
	if !slices.ContainsFunc(s.Containers, func(c fleet.Container) bool { return c.Running || c.Waiting != "" || c.Exit != nil }) {
		if len(s.Containers) == 0 {
			s.Containers = []fleet.Container{{Image: strings.Join(s.Images[:min(1, len(s.Images))], "")}}
		}
		c := &s.Containers[0]
		c.Waiting, c.Message, c.Restarts = strings.TrimPrefix(s.Status, "Init:"), s.Message, s.Restarts
	}
	return s
}

func (q *inquiry) warnings(ctx context.Context, about *fleet.Resource) []fleet.KubernetesEvent {
	events, err := q.workloads.Events(ctx, about)
	if err != nil {
		q.missed("Events could not be read", err)
	}
	events = slices.DeleteFunc(events, func(e fleet.KubernetesEvent) bool { return !e.IsWarning() || e.Resource.Name != about.Name })
	slices.SortStableFunc(events, func(a, b fleet.KubernetesEvent) int { return b.LastSeen.Compare(a.LastSeen) })
	return events
}

func (s suspect) warning(pattern *regexp.Regexp) string {
	for _, event := range s.warnings {
		if pattern.MatchString(event.Message) || pattern.MatchString(event.Reason) {
			return event.Message
		}
	}
	return ""
}

// subject begins a sentence about a container.
func (s suspect) subject(c fleet.Container) string {
	if c.Name == "" {
		return "A container of " + s.owner
	}
	return fmt.Sprintf("Container %s of %s", c.Name, s.owner)
}

var (
	failingStatus   = regexp.MustCompile(`BackOff|Err|OOMKilled`)
	pullFailure     = regexp.MustCompile(`ErrImage|ImagePullBackOff|InvalidImageName|ImageInspectError`)
	pullEvent       = regexp.MustCompile(`Failed to pull image`)
	missingObject   = regexp.MustCompile(`(?i)(secret|configmap)s? "([^"]+)" not found`)
	missingKey      = regexp.MustCompile(`couldn't find key (\S+) in (Secret|ConfigMap) (\S+)`)
	probeEvent      = regexp.MustCompile(`(?i)(liveness|readiness|startup) probe (failed|errored)`)
	killingProbe    = regexp.MustCompile(`(?i)(liveness|startup) probe (failed|errored)`)
	schedulerAsides = regexp.MustCompile(`(?s),? (no new claims to deallocate|preemption:).*`)
	noNode          = regexp.MustCompile(`FailedScheduling|nodes are available`)
)

func (q *inquiry) judge(ctx context.Context, s suspect) (fleet.Finding, bool) {
	if why := s.whyUnscheduled(); why != "" {
		short := schedulerAsides.ReplaceAllString(why, "")
		return fleet.Finding{Cause: fleet.CauseUnschedulable, Shared: q.Cluster + " " + short, Evidence: []fleet.Evidence{said("The scheduler", why)},
			Summary:  fmt.Sprintf("A pod of %s cannot be scheduled: %s", s.owner, gist(short)),
			NextStep: "Lower the pod's requests, loosen its node selector or affinity, or add nodes."}, true
	}
	if s.Status == "Pending" && s.Node == "" && s.overdue() && !s.hasStarted() && len(s.warnings) == 0 {
		return fleet.Finding{Cause: fleet.CauseUnschedulable, Shared: q.Cluster, Evidence: q.unhealthy(),
			Summary:  fmt.Sprintf("The rollout of %s is stuck, because its pod has not been scheduled to any node.", s.owner),
			NextStep: "Check that the cluster has nodes that are ready, and that its scheduler runs."}, true
	}
	for _, rule := range []func(suspect, fleet.Container) (fleet.Finding, bool){q.imagePull, q.missingConfig, outOfMemory, killedByProbe, crashLoop, unready} {
		for _, c := range s.Containers {
			finding, found := rule(s, c)
			if !found {
				continue
			}
			if finding.Container = c.Name; c.Exit != nil || c.Restarts > 0 || finding.Cause == fleet.CauseCrashLoop {
				finding.Evidence = slices.Insert(finding.Evidence, 0, q.lastWords(ctx, s, c))
			}
			return finding, true
		}
	}
	return fleet.Finding{}, false
}

func (s suspect) hasStarted() bool {
	return slices.ContainsFunc(s.Containers, func(c fleet.Container) bool { return c.Running || c.Exit != nil })
}

func (s suspect) overdue() bool { return !s.CreatedAt.IsZero() && time.Since(s.CreatedAt) > slowStart }

func (s suspect) whyUnscheduled() string {
	switch {
	case s.Unschedulable != "" || s.Node != "" || s.hasStarted():
		return s.Unschedulable
	case noNode.MatchString(s.Message):
		return s.Message
	}
	return s.warning(noNode)
}

// lastWords reads the container that died, which is the previous one unless none has followed it yet.
func (q *inquiry) lastWords(ctx context.Context, s suspect, c fleet.Container) fleet.Evidence {
	if !q.logs {
		return fleet.Evidence{}
	}
	request := fleet.LogRequest{Pod: s.Ref(), Container: c.Name, Tail: evidenceLines, Previous: true}
	lines, err := q.tail(ctx, request)
	if len(lines) == 0 && !c.Running && fleet.CodeOf(err) != fleet.Forbidden {
		request.Previous = false
		lines, err = q.tail(ctx, request)
	}
	if err != nil {
		q.missed("The container's last lines could not be read", err)
	}
	return logged("Its last lines before it ended", lines)
}
