package diagnose

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/loop"
	"argosy.example/argosy/internal/service/inspect"
)

const hookLogLines = 30

// HookLogs gives the stored last lines of a run's failed hooks.
func (d *Diagnoser) HookLogs(ctx context.Context, service *fleet.Service, run int) ([]fleet.HookLog, error) {
	return d.store.HookLogs(ctx, service.ID, run)
}

// readHook gives the last lines of a hook's newest pod, and none if that has gone.
func readHook(ctx context.Context, s *inspect.Subject, tree []fleet.Resource, hook fleet.ResourceRef) ([]string, error) {
	i := slices.IndexFunc(tree, func(r fleet.Resource) bool { return r.Kind == hook.Kind && r.Name == hook.Name })
	if i < 0 {
		return nil, nil
	}
	pods := slices.DeleteFunc(slices.Clone(inspect.Subtree(tree, i)), func(r fleet.Resource) bool { return !r.IsPod() })
	if len(pods) == 0 {
		return nil, nil
	}
	pod := slices.MaxFunc(pods, func(a, b fleet.Resource) int { return a.CreatedAt.Compare(b.CreatedAt) })
	request := fleet.LogRequest{Pod: pod.ResourceRef, Tail: hookLogLines}
	if detail, _ := s.Workloads.Pod(ctx, pod.ResourceRef); len(detail.Containers) > 0 {
		failed := slices.IndexFunc(detail.Containers, func(c fleet.Container) bool { return c.Exit != nil && c.Exit.Code != 0 })
		request.Container = detail.Containers[max(0, failed)].Name
	}
	return s.TailLog(ctx, request)
}

// A hookLogRecorder follows one run, and stores the last lines of its hooks that fail. It reads them
// while they run too, since a deletion policy or a retry may take the pod at the moment it fails.
type hookLogRecorder struct {
	*Diagnoser
	service  int64
	run      int
	requests chan struct{} // bounds the requests of all recorders
	changed  chan struct{}
	lines    map[string][]string // by the hook's KIND/NAME
}

const (
	firstHookPoll   = time.Second
	slowestHookPoll = time.Minute
	hookTries       = 3
)

func (h *hookLogRecorder) follow(ctx context.Context) {
	backoff := loop.NewBackoff(firstHookPoll, slowestHookPoll)
	for failures := 0; failures < hookTries; {
		over, err := h.poll(ctx)
		if over && err == nil || fleet.CodeOf(err) == fleet.Forbidden {
			return
		}
		if over {
			failures++
		}
		select {
		case <-ctx.Done():
			return
		case <-h.changed:
		case <-time.After(backoff.Next()):
		}
	}
}

// poll reports whether the run is over.
func (h *hookLogRecorder) poll(ctx context.Context) (over bool, err error) {
	select {
	case h.requests <- struct{}{}:
		defer func() { <-h.requests }()
	case <-ctx.Done():
		return true, nil
	}
	service, _ := h.index.ByID(fleet.Everything, h.service)
	run, err := h.store.Run(ctx, &service, h.run)
	if err != nil || service.Gone {
		return true, err
	}
	over = run.Status != fleet.Running
	var failed []fleet.ResourceRef
	for _, failure := range run.Failures {
		if failure.Hook != "" {
			failed = append(failed, failure.ResourceRef)
		}
	}
	hooks := slices.Clone(failed)
	if hook, waiting := awaitedHook(&service); waiting && !over {
		hooks = append(hooks, hook)
	}
	// Once another run has begun, the hook's pod is that run's.
	if last := service.LastOperation; len(hooks) > 0 && last != nil && last.Number == h.run {
		err = h.read(ctx, service, hooks)
	}
	var logs []fleet.HookLog
	for _, hook := range failed {
		if lines := h.lines[hook.Title()]; lines != nil {
			logs = append(logs, fleet.HookLog{Hook: hook, Lines: lines})
		}
	}
	if logs != nil {
		if err := h.store.SaveHookLogs(ctx, h.service, h.run, logs); err != nil && ctx.Err() == nil {
			slog.Error("Could not keep a failed hook's log", "service", service.String(), "error", err)
			return over, err
		}
	}
	return over, err
}

func (h *hookLogRecorder) read(ctx context.Context, service fleet.Service, hooks []fleet.ResourceRef) error {
	s, err := h.inspector.Subject(service)
	if err != nil {
		return err
	}
	tree, err := s.Nodes(ctx)
	for _, hook := range hooks[:min(len(hooks), maxPodsRead)] {
		lines, failure := readHook(ctx, s, tree, hook)
		err = cmp.Or(err, failure)
		if len(lines) > 0 {
			h.lines[hook.Title()] = lines
		}
	}
	return err
}
