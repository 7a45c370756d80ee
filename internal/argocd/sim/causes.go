package sim

import (
	"fmt"
	"slices"
	"time"
)

// Cause is a way for an application to fail.
type Cause string

// The causes. All but the last three live in a commit, so that a rollback or a Release mends them.
const (
	RenderError Cause = "render-error"
	Rejected    Cause = "rejected"
	HookFails   Cause = "hook-fails"
	HookHangs   Cause = "hook-hangs"
	ImagePull   Cause = "image-pull"
	CrashLoop   Cause = "crash-loop"
	// CrashNoProbe crashes and has no readiness probe, so the application is Healthy and Progressing in turn.
	CrashNoProbe     Cause = "crash-no-probe"
	OutOfMemory      Cause = "out-of-memory"
	Unschedulable    Cause = "unschedulable"
	ProbeFails       Cause = "probe-fails"
	MissingSecret    Cause = "missing-secret"
	MissingConfigMap Cause = "missing-configmap"
	RolloutStuck     Cause = "rollout-stuck"
	RolloutPaused    Cause = "rollout-paused"
	CanaryPaused     Cause = "canary-paused"
	AnalysisFailed   Cause = "analysis-failed"

	RepositoryDown  Cause = "repository-down"
	DestinationDown Cause = "destination-down"
	Drift           Cause = "drift"
)

// Causes lists every Cause that shows steadily, which is all but CrashNoProbe.
func Causes() []Cause {
	return []Cause{RenderError, Rejected, HookFails, HookHangs, ImagePull, CrashLoop, OutOfMemory, Unschedulable, ProbeFails,
		MissingSecret, MissingConfigMap, RolloutStuck, RolloutPaused, CanaryPaused, AnalysisFailed, RepositoryDown, DestinationDown, Drift}
}

// Fail makes an application fail at once, by committing and syncing the cause where it lives in Git.
// RepositoryDown and DestinationDown hit every application that shares the repository or cluster.
// Self-healing undoes Drift. To fail only a later sync, Push a workload with the cause instead.
func (s *Server) Fail(name string, cause Cause) { s.FailAt(time.Now(), name, cause, "Update "+name) }

// FailAt is Fail at a time in the past, with the commit's message.
func (s *Server) FailAt(at time.Time, name string, cause Cause, message string) {
	if cause != CrashNoProbe && !slices.Contains(Causes(), cause) {
		panic(fmt.Sprintf("sim: there is no cause %q", cause))
	}
	defer s.lock()()
	e := s.find(name)
	s.settle(at, func() {
		switch cause {
		case RepositoryDown:
			s.setRepositoryDown(e.app.Spec.sources()[0].RepoURL, true)
		case DestinationDown:
			if cluster, err := s.cluster(e.app.Spec.Destination); err == nil {
				s.setClusterDown(cluster, true)
			}
		case Drift:
			s.drift(e)
		default:
			s.push(e, message, func(w *Workload) {
				w.Cause = cause
				if cause == ImagePull || cause == HookFails || cause == HookHangs {
					w.Image += "-rc1"
				}
			})
			s.deploy(e, Admin)
		}
	})
}

// drift scales the live workloads by hand.
func (s *Server) drift(e *entry) {
	for _, r := range e.live {
		if r.hasPods() && !r.hook {
			r.workload.Replicas++
			r.body = clone(r.body)
			at(r.body, "spec")["replicas"] = r.workload.Replicas
			s.roll(e, r)
		}
	}
	s.reconcile(e)
}

// DeployAt brings an application to its target as if that had happened at the given time: by
// auto-sync when it is on, otherwise as the user. Watchers see only the outcome.
func (s *Server) DeployAt(at time.Time, name, user string) {
	defer s.lock()()
	e := s.find(name)
	s.settle(at, func() { s.deploy(e, user) })
}

func (s *Server) deploy(e *entry, user string) {
	s.reconcile(e)
	if e.app.Operation == nil {
		s.syncAs(e, user)
	}
}

// Sync starts a sync as a user of Argo CD's own interface would, unless one is running.
func (s *Server) Sync(name, user string) {
	defer s.lock()()
	if e := s.find(name); e.app.Operation == nil {
		s.syncAs(e, user)
	}
}
