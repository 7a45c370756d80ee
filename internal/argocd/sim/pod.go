package sim

import (
	"fmt"
	"slices"
	"time"
)

type pod struct {
	name, namespace, uid, node string
	set                        *replicaSet // nil for a hook's pod
	owner                      *resource
	workload                   Workload
	created, started, stopped  time.Time
	starting                   bool
	// These follow a container with the cause CrashNoProbe.
	down     bool
	restarts int
	crashed  time.Time
	written  map[string][]logLine // by container
}

func podFailure(cause Cause) bool {
	return slices.Contains([]Cause{ImagePull, CrashLoop, OutOfMemory, Unschedulable, ProbeFails, MissingSecret, MissingConfigMap}, cause)
}

func (s *Server) newPod(r *resource, set *replicaSet) *pod {
	p := &pod{name: r.name, namespace: r.namespace, uid: s.uid(), node: "node-" + itoa(s.serial%3+1), set: set, owner: r,
		workload: r.workload, created: s.now(), starting: true, written: map[string][]logLine{}}
	if set != nil {
		p.name += "-" + set.hash
	}
	p.name += "-" + p.uid[:5]
	return p
}

func (s *Server) startPod(p *pod) {
	p.starting, p.started = false, time.Now()
	if s.replay != nil {
		p.started = s.now()
	}
	for i, text := range p.lastWords() {
		at := p.started.Add(time.Duration(i) * time.Millisecond)
		p.written[p.containers()[0]] = append(p.written[p.containers()[0]], logLine{at, text})
	}
}

// keepCrashing has a container with the cause CrashNoProbe end and start in turn, for as long as its pod exists.
func (s *Server) keepCrashing(e *entry, p *pod) {
	if p.workload.Cause != CrashNoProbe {
		return
	}
	s.later(s.options.Uptime, func() {
		if !p.stopped.IsZero() || s.entries[e.key()] != e || s.ctx.Err() != nil {
			return
		}
		p.down = !p.down
		if p.down {
			p.crashed = s.now()
		} else {
			p.restarts++
		}
		s.reconcile(e)
		s.keepCrashing(e, p)
	})
}

func (s *Server) stopPods(pods []*pod) {
	for _, p := range pods {
		p.stopped = time.Now()
	}
	s.wakeFollowers()
}

func (p *pod) containers() []string {
	switch {
	case p.set == nil:
		return []string{"migrate"}
	case p.workload.Sidecar:
		return []string{"app", "proxy"}
	}
	return []string{"app"}
}

func (p *pod) images() []string { return p.workload.images()[:len(p.containers())] }

// A podState is how a pod's first container is doing, in the words of each place that shows it.
type podState struct {
	phase, reason, message, health string
	restarts                       int
	state, lastState               object
}

func (p *pod) state() podState {
	waiting := func(phase, health, reason, message string) podState {
		return podState{
			phase: phase, reason: reason, message: message, health: health, state: object{"waiting": object{"reason": reason, "message": message}},
		}
	}
	ended := func(code int, reason string) object {
		return object{"terminated": object{"exitCode": code, "reason": reason, "startedAt": p.created, "finishedAt": p.created.Add(time.Second)}}
	}
	running := podState{phase: "Running", reason: "Running", health: "Healthy", state: object{"running": object{"startedAt": p.created}}}
	switch {
	case p.starting:
		return waiting("Pending", "Progressing", "ContainerCreating", "")
	case p.owner.hookPhase == "Failed":
		return podState{
			phase: "Failed", reason: "Error", health: "Degraded", message: `container "migrate" failed with exit code 1`, state: ended(1, "Error"),
		}
	case p.owner.hookPhase == "Succeeded":
		return podState{phase: "Succeeded", reason: "Completed", health: "Healthy", state: ended(0, "Completed")}
	case p.set == nil:
		return running
	}
	switch p.workload.Cause {
	case ImagePull:
		return waiting("Pending", "Degraded", "ImagePullBackOff",
			fmt.Sprintf("Back-off pulling image %q: ErrImagePull: %s", p.workload.Image, p.pullFailure()))
	case MissingSecret:
		return waiting("Pending", "Degraded", "CreateContainerConfigError", fmt.Sprintf("secret %q not found", p.workload.Name+"-credentials"))
	case MissingConfigMap:
		return waiting("Pending", "Degraded", "CreateContainerConfigError", fmt.Sprintf("configmap %q not found", p.workload.Name+"-settings"))
	case Unschedulable:
		return podState{phase: "Pending", reason: "Pending", health: "Progressing"}
	case ProbeFails:
		running.health = "Progressing"
	case CrashNoProbe:
		if p.down {
			running = waiting("Running", "Degraded", "CrashLoopBackOff",
				fmt.Sprintf("back-off 10s restarting failed container=app pod=%s_%s(%s)", p.name, p.namespace, p.uid))
		}
		if !p.crashed.IsZero() {
			running.restarts, running.lastState = p.restarts, ended(1, "Error")
			at(running.lastState, "terminated")["finishedAt"] = p.crashed
		}
	case CrashLoop, OutOfMemory:
		state := waiting("Running", "Degraded", "CrashLoopBackOff",
			fmt.Sprintf("back-off 2m40s restarting failed container=app pod=%s_%s(%s)", p.name, p.namespace, p.uid))
		state.restarts, state.lastState = 5, ended(1, "Error")
		if p.workload.Cause == OutOfMemory {
			state.lastState = ended(137, "OOMKilled")
		}
		return state
	}
	return running
}

func (p *pod) pullFailure() string {
	return fmt.Sprintf("rpc error: code = NotFound desc = failed to pull and unpack image %[1]q: failed to resolve reference %[1]q: %[1]s: not found", p.workload.Image)
}

func (p *pod) ready() bool {
	state := p.state()
	return state.phase == "Running" && state.health == "Healthy"
}

func (p *pod) running() bool { return p.state().reason == "Running" }

const noRoom = "0/3 nodes are available: 3 Insufficient cpu. preemption: 0/3 nodes are available: 3 Preemption is not helpful for scheduling."

func (p *pod) scheduled() bool {
	return p.starting || p.workload.Cause != Unschedulable || p.set == nil
}

func (p *pod) manifest() object {
	state, spec := p.state(), p.workload.podSpec()
	if p.set == nil {
		spec = object{"containers": []any{object{"name": "migrate", "image": p.workload.Image}}}
	}
	status := object{
		"phase":      state.phase,
		"conditions": []any{object{"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": noRoom}},
	}
	if p.scheduled() {
		spec["nodeName"] = p.node
		var containers []any
		for i, name := range p.containers() {
			container := object{
				"name": name, "image": p.images()[i], "ready": p.ready(), "restartCount": state.restarts, "state": state.state, "lastState": object{},
			}
			if i > 0 && state.phase == "Running" {
				container["ready"], container["restartCount"], container["state"] = true, 0, object{"running": object{"startedAt": p.created}}
			} else if state.lastState != nil {
				container["lastState"] = state.lastState
			}
			containers = append(containers, container)
		}
		ready := object{"type": "Ready", "status": "True"}
		if !p.ready() {
			ready = object{
				"type": "Ready", "status": "False", "reason": "ContainersNotReady",
				"message": "containers with unready status: [" + p.containers()[0] + "]",
			}
		}
		status["containerStatuses"], status["conditions"] = containers, []any{ready, object{"type": "PodScheduled", "status": "True"}}
	}
	return object{"apiVersion": "v1", "kind": "Pod", "spec": spec, "status": status, "metadata": object{
		"name": p.name, "namespace": p.namespace, "uid": p.uid, "creationTimestamp": p.created, "labels": object{"app": p.workload.Name}}}
}

// warning is the reason and message of the event that a failing pod keeps repeating.
func (p *pod) warning() (reason, message string) {
	if p.starting || p.set == nil {
		return "", ""
	}
	switch p.workload.Cause {
	case ImagePull:
		return "Failed", fmt.Sprintf("Failed to pull image %q: %s", p.workload.Image, p.pullFailure())
	case MissingSecret, MissingConfigMap:
		return "Failed", "Error: " + p.state().message
	case Unschedulable:
		return "FailedScheduling", noRoom
	case ProbeFails:
		return "Unhealthy", "Readiness probe failed: HTTP probe failed with statuscode: 503"
	case CrashLoop, OutOfMemory:
		return "BackOff", fmt.Sprintf("Back-off restarting failed container app in pod %s_%s(%s)", p.name, p.namespace, p.uid)
	}
	return "", ""
}

// lastWords is all that a container which ends ever writes.
func (p *pod) lastWords() []string {
	switch {
	case p.set == nil && p.workload.Cause == HookFails:
		return []string{"applying migration 41: add index on orders", "applying migration 42: drop column legacy_total", "migration 42 failed"}
	case p.set == nil:
		return []string{"applying migration 42: drop column legacy_total"}
	case p.workload.Cause == CrashLoop || p.workload.Cause == CrashNoProbe:
		return []string{"starting " + p.workload.Name, "connecting to db-primary:5432", "cannot reach the database"}
	case p.workload.Cause == OutOfMemory:
		return []string{"starting " + p.workload.Name, "loading 2,400,000 rows into the cache"}
	}
	return nil
}

// Pods names an application's pods.
func (s *Server) Pods(name string) []string {
	defer s.lock()()
	var names []string
	for _, p := range s.find(name).pods() {
		names = append(names, p.name)
	}
	return names
}

func (e *entry) pods() []*pod {
	var pods []*pod
	for _, r := range e.resources() {
		pods = append(pods, r.pods...)
	}
	return pods
}

func (e *entry) pod(name string) *pod {
	for _, p := range e.pods() {
		if p.name == name {
			return p
		}
	}
	return nil
}
