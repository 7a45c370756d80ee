package logs

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/loop"
	"argosy.example/argosy/internal/store"
)

// A service that was not watched for this long gets a mark, since whole pods may have been missed.
const unwatchedFor = 3 * time.Minute

// A collector reads the logs of one instance's services. It lists their pods one service at a
// time, so its load on Argo CD is bounded however many there are.
type collector struct {
	*Archiver
	wanted   atomic.Pointer[[]*fleet.Service]
	services map[int64]*collectedService
	streams  atomic.Int64
	running  sync.WaitGroup
}

// collectedService is a service that is being collected.
type collectedService struct {
	id      int64
	streams map[store.LogStream]*containerStream
	state   store.LogState
	saved   store.LogState
	listed  time.Time
	seen    *fleet.Service
	// unlisted is why its pods could not be listed.
	unlisted string
}

// collect keeps a collector running for each instance that has had a service to collect.
func (a *Archiver) collect(ctx context.Context) {
	collectors := map[string]*collector{}
	var running sync.WaitGroup
	defer running.Wait()
	loop.Every(ctx, "read whose logs are retained", a.interval(2), func(ctx context.Context) error {
		p, err := a.loadRules(ctx)
		if err != nil {
			return err
		}
		wanted := map[string][]*fleet.Service{}
		for _, service := range p.services {
			if p.enabled(service) {
				wanted[service.Instance] = append(wanted[service.Instance], service)
			}
		}
		for instance := range wanted {
			if collectors[instance] == nil {
				c := &collector{Archiver: a, services: map[int64]*collectedService{}}
				c.wanted.Store(new(wanted[instance]))
				collectors[instance] = c
				running.Go(func() { c.run(ctx) })
			}
		}
		for instance, c := range collectors {
			c.wanted.Store(new(wanted[instance]))
		}
		return nil
	})
}

func (c *collector) run(ctx context.Context) {
	defer c.running.Wait()
	loop.Every(ctx, "collect logs", c.interval(1), func(ctx context.Context) error {
		var failure error
		unwanted := maps.Clone(c.services)
		for _, service := range *c.wanted.Load() {
			delete(unwanted, service.ID)
			failure = cmp.Or(failure, c.syncService(ctx, service))
		}
		for _, s := range unwanted {
			c.release(ctx, s)
		}
		return failure
	})
}

// release stops a service's streams. A deleted application's pods are first read to their end.
func (c *collector) release(ctx context.Context, s *collectedService) {
	service, _ := c.index.ByID(fleet.Everything, s.id)
	for _, st := range s.streams {
		if service.Gone {
			st.pod.Store(nil)
		} else {
			st.stop()
		}
	}
	maps.DeleteFunc(s.streams, isDone)
	if len(s.streams) == 0 {
		delete(c.services, s.id)
		logError(ctx, c.logs.SaveState(ctx, s.id, store.LogState{WatchedAt: s.state.WatchedAt}))
	}
}

func isDone(_ store.LogStream, s *containerStream) bool { return s.done.Load() }

func (c *collector) full() bool { return c.streams.Load() >= int64(c.options.Streams) }

func (c *collector) syncService(ctx context.Context, service *fleet.Service) error {
	s := c.services[service.ID]
	if s == nil {
		state, err := c.logs.State(ctx, service.ID)
		if err != nil {
			return err
		}
		s = &collectedService{id: service.ID, streams: map[store.LogStream]*containerStream{}, state: state, saved: state}
		c.services[service.ID] = s
	}
	maps.DeleteFunc(s.streams, isDone)
	interval := 10 * c.options.TimeUnit
	if service.Health == fleet.Progressing || service != s.seen {
		interval = c.options.TimeUnit
	}
	if len(s.streams) == 0 && c.full() {
		s.state.Limited = true
	} else if time.Since(s.listed) >= interval {
		s.listed, s.seen, s.unlisted = time.Now(), service, ""
		if err := c.list(ctx, s); err != nil {
			s.unlisted = explain(err)
		}
	}
	s.state.Streams, s.state.Problem = len(s.streams), s.unlisted
	for _, st := range s.streams {
		if problem := st.problem.Load(); problem != nil {
			s.state.Problem = max(s.state.Problem, *problem) // any, but always the same one
		}
	}
	if s.state.LogCollection == s.saved.LogCollection && s.state.WatchedAt.Sub(s.saved.WatchedAt).Abs() < unwatchedFor/3 {
		return nil
	}
	err := c.logs.SaveState(ctx, s.id, s.state)
	if err == nil {
		s.saved = s.state
	}
	return err
}

// list brings a service's streams in line with its pods.
func (c *collector) list(ctx context.Context, s *collectedService) error {
	subject, err := c.inspect.Subject(*s.seen)
	if err != nil {
		return err
	}
	pods, err := subject.Pods(ctx)
	if err != nil {
		return err
	}
	cursors, err := c.logs.Cursors(ctx, s.id, names(pods))
	if err == nil {
		err = c.markUnwatched(ctx, s)
	}
	if err != nil {
		return err
	}
	podOf := func(key store.LogStream) *fleet.Pod {
		if i := slices.IndexFunc(pods, func(p fleet.Pod) bool { return p.Name == key.Pod && p.UID == key.PodUID }); i >= 0 {
			return &pods[i]
		}
		return nil
	}
	for key, st := range s.streams {
		st.pod.Store(podOf(key))
	}
	known := map[store.LogStream]store.LogCursor{}
	for _, cursor := range cursors {
		known[cursor.LogStream] = cursor
		if s.streams[cursor.LogStream] == nil && podOf(cursor.LogStream) == nil {
			logError(ctx, c.closeGonePod(ctx, cursor))
		}
	}
	s.state.Limited = false
	for i := range pods {
		pod := &pods[i]
		containers := subject.Containers(ctx, *pod)
		if len(containers) == 0 {
			err = fleet.Errorf(fleet.Unavailable, "The containers of pod %s could not be listed. Argosy keeps trying.", pod.Name)
		}
		for _, container := range containers {
			key := store.LogStream{ServiceID: s.id, Pod: pod.Name, PodUID: pod.UID, Container: container.Name}
			cursor := known[key]
			cursor.LogStream = key
			switch {
			case s.streams[key] != nil || cursor.Ended == stateOf(pod):
			case c.full():
				s.state.Limited = true
			default:
				s.streams[key] = c.start(ctx, cursor, pod, container.Init)
			}
		}
	}
	return err
}

func (c *collector) start(ctx context.Context, cursor store.LogCursor, pod *fleet.Pod, init bool) *containerStream {
	st := &containerStream{chunkWriter: &chunkWriter{archiver: c.Archiver, cursor: cursor}, init: init}
	// Each request finds the way anew, as a token may have changed or an agent come.
	st.source = func(ctx context.Context, request fleet.LogRequest, emit func(fleet.LogLine) error) error {
		service, _ := c.index.ByID(fleet.Everything, cursor.ServiceID)
		subject, err := c.inspect.Subject(service)
		if err != nil {
			return err
		}
		return subject.Workloads.Logs(ctx, request, emit) // shared with no viewer, so that no line is dropped
	}
	st.pod.Store(pod)
	ctx, st.stop = context.WithCancel(ctx)
	c.streams.Add(1)
	c.running.Go(func() {
		st.run(ctx)
		st.stop()
		c.streams.Add(-1)
		st.done.Store(true)
	})
	return st
}

// closeGonePod closes the stream of a pod that is gone, with a mark unless it was read to its end. The
// cursor stays until its lines expire, since a list of pods may leave one out for a moment.
func (c *collector) closeGonePod(ctx context.Context, cursor store.LogCursor) error {
	if cursor.Ended != "" || cursor.Seen == 0 {
		return nil
	}
	w := &chunkWriter{archiver: c.Archiver, cursor: cursor}
	if err := w.mark(ctx, time.Unix(0, cursor.Last), markGone); err != nil {
		return err
	}
	return w.finish(ctx, podGone)
}

func (c *collector) markUnwatched(ctx context.Context, s *collectedService) error {
	now, since := c.options.Now(), s.state.WatchedAt
	if !since.IsZero() && now.Sub(since) > unwatchedFor {
		w := &chunkWriter{archiver: c.Archiver, cursor: store.LogCursor{LogStream: store.LogStream{ServiceID: s.id}}}
		err := w.mark(ctx, now, fmt.Sprintf("Nothing was collected from about %s until here. Pods that came and went in that time are missing.", since.UTC().Format(time.RFC3339)))
		if err == nil {
			err = w.finish(ctx, podGone)
		}
		if err != nil {
			return err
		}
	}
	s.state.WatchedAt = now
	return nil
}

func names(pods []fleet.Pod) []string {
	var names []string
	for _, pod := range pods {
		names = append(names, pod.Name)
	}
	return names
}
