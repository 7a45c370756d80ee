package inspect

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"argosy.example/argosy/internal/fleet"
)

const hookLogLines = 30

// readHook gives the last lines of a hook's newest pod, and none if that has gone.
func (s *Subject) readHook(ctx context.Context, tree []fleet.Resource, hook fleet.ResourceRef) ([]string, error) {
	i := slices.IndexFunc(tree, func(r fleet.Resource) bool { return r.Kind == hook.Kind && r.Name == hook.Name })
	if i < 0 {
		return nil, nil
	}
	pods := slices.DeleteFunc(slices.Clone(family(tree, i)), func(r fleet.Resource) bool { return !r.IsPod() })
	if len(pods) == 0 {
		return nil, nil
	}
	pod := slices.MaxFunc(pods, func(a, b fleet.Resource) int { return a.CreatedAt.Compare(b.CreatedAt) })
	request := fleet.LogRequest{Pod: pod.ResourceRef, Tail: hookLogLines}
	if detail, _ := s.workloads.Pod(ctx, pod.ResourceRef); len(detail.Containers) > 0 {
		failed := slices.IndexFunc(detail.Containers, func(c fleet.Container) bool { return c.Exit != nil && c.Exit.Code != 0 })
		request.Container = detail.Containers[max(0, failed)].Name
	}
	return s.tail(ctx, request)
}

// A hookKeeper follows one run, and stores the last lines of its hooks that fail. It reads them
// while they run too, since a deletion policy or a retry may take the pod at the moment it fails.
type hookKeeper struct {
	*Inspector
	service  int64
	run      int
	requests chan struct{} // bounds the requests of all keepers
	changed  chan struct{}
	lines    map[string][]string // by the hook's KIND/NAME
}

const (
	firstHookLook = time.Second
	lastHookLook  = time.Minute
	hookTries     = 3
)

func (k *hookKeeper) follow(ctx context.Context) {
	for wait, failures := firstHookLook, 0; failures < hookTries; wait = min(wait*3/2, lastHookLook) {
		over, err := k.look(ctx)
		if over && err == nil || fleet.CodeOf(err) == fleet.Forbidden {
			return
		}
		if over {
			failures++
		}
		select {
		case <-ctx.Done():
			return
		case <-k.changed:
		case <-time.After(wait):
		}
	}
}

// look reports whether the run is over.
func (k *hookKeeper) look(ctx context.Context) (over bool, err error) {
	select {
	case k.requests <- struct{}{}:
		defer func() { <-k.requests }()
	case <-ctx.Done():
		return true, nil
	}
	service, _ := k.index.ByID(fleet.Everything, k.service)
	run, err := k.store.Run(ctx, &service, k.run)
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
	if last := service.LastOperation; len(hooks) > 0 && last != nil && last.Number == k.run {
		err = k.read(ctx, service, hooks)
	}
	var logs []fleet.HookLog
	for _, hook := range failed {
		if lines := k.lines[hook.Title()]; lines != nil {
			logs = append(logs, fleet.HookLog{Hook: hook, Lines: lines})
		}
	}
	if logs != nil {
		if err := k.store.SaveHookLogs(ctx, k.service, k.run, logs); err != nil && ctx.Err() == nil {
			slog.Error("Could not keep a failed hook's log", "service", service.String(), "error", err)
			return over, err
		}
	}
	return over, err
}

func (k *hookKeeper) read(ctx context.Context, service fleet.Service, hooks []fleet.ResourceRef) error {
	s, err := k.Subject(service)
	if err != nil {
		return err
	}
	tree, err := s.nodes(ctx)
	for _, hook := range hooks[:min(len(hooks), maxSuspects)] {
		lines, failure := s.readHook(ctx, tree, hook)
		if err = cmp.Or(err, failure); len(lines) > 0 {
			k.lines[hook.Title()] = lines
		}
	}
	return err
}
