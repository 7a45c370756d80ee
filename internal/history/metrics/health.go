package metrics

import (
	"cmp"
	"context"
	"slices"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
	"argosy.example/argosy/internal/store"
)

const (
	buckets  = 60
	maxMarks = 300
)

type span struct{ from, to time.Time }

func (s span) overlap(other span) span {
	if other.from.After(s.from) {
		s.from = other.from
	}
	if other.to.Before(s.to) {
		s.to = other.to
	}
	return s
}

func (s span) seconds() float64 { return max(s.to.Sub(s.from).Seconds(), 0) }

func stepOf(h *api.HealthHistory) time.Duration { return h.To.Sub(h.From) / buckets }

// addInterval counts an interval of one health; "" is a service that did not exist.
func addInterval(h *api.HealthHistory, health string, interval span, gaps []span) {
	interval = interval.overlap(span{h.From, h.To})
	if health == "" {
		return
	}
	for i := int(interval.from.Sub(h.From) / stepOf(h)); i < buckets; i++ {
		start := h.From.Add(time.Duration(i) * stepOf(h))
		part := interval.overlap(span{start, start.Add(stepOf(h))})
		if !start.Before(interval.to) {
			return
		}
		var unseen float64
		for _, gap := range gaps {
			unseen += part.overlap(gap).seconds()
		}
		bucket, seen := &h.Buckets[i], max(part.seconds()-unseen, 0)
		bucket.Unknown += part.seconds() - seen
		switch health {
		case fleet.Healthy:
			bucket.Healthy += seen
		case fleet.Progressing, fleet.Suspended:
			bucket.Progressing += seen
		case fleet.Degraded, fleet.Missing:
			bucket.Degraded += seen
		default:
			bucket.Unknown += seen
		}
	}
}

// addWithFailures counts the parts of an interval in which the service was failing as down, whatever its health.
func addWithFailures(h *api.HealthHistory, health string, interval span, failures []fleet.ProblemRecord, gaps []span) {
	if health == "" {
		return
	}
	for _, failure := range failures {
		down := interval.overlap(span{failure.Since, *cmp.Or(failure.EndedAt, &h.To)})
		if down.seconds() > 0 {
			addInterval(h, health, span{interval.from, down.from}, gaps)
			addInterval(h, fleet.Degraded, down, gaps)
			interval.from = down.to
		}
	}
	addInterval(h, health, interval, gaps)
}

// gaps gives the times since then in which each instance could not be seen.
func (r *Reporter) gaps(ctx context.Context, instances []string, since, now time.Time) (map[string][]span, error) {
	ended, err := r.store.Gaps(ctx, instances, since, 10_000)
	gaps := map[string][]span{}
	for _, gap := range ended {
		gaps[gap.Instance] = append(gaps[gap.Instance], span{gap.From, *gap.To})
	}
	for _, instance := range r.index.Instances(fleet.Everything) {
		if instance.Stale && !instance.SeenAt.IsZero() && slices.Contains(instances, instance.Name) {
			gaps[instance.Name] = append(gaps[instance.Name], span{instance.SeenAt, now})
		}
	}
	return gaps, err
}

// healthCursor is how far back a service's health has been followed.
type healthCursor struct {
	name, instance string
	before         string // its health before until
	until          time.Time
}

func (r *Reporter) healthCursors(scope fleet.Scope, ids []int64, now time.Time) (cursors map[int64]*healthCursor, instances []string) {
	cursors = make(map[int64]*healthCursor, len(ids))
	for _, id := range ids {
		service, _ := r.index.ByID(scope, id)
		cursors[id] = &healthCursor{name: service.Name, instance: service.Instance, until: now}
		if !service.Gone {
			cursors[id].before = service.Health
		}
		if !slices.Contains(instances, service.Instance) {
			instances = append(instances, service.Instance)
		}
	}
	return cursors, instances
}

// Health gives the subject's health over the period that ends now.
func (r *Reporter) Health(ctx context.Context, scope fleet.Scope, subject index.Subject, period time.Duration, now time.Time) (*api.HealthHistory, error) {
	ids, all, err := r.index.ServiceIDs(scope, &subject)
	if err != nil {
		return nil, err
	}
	h := &api.HealthHistory{From: now.Add(-period), To: now, Buckets: make([]api.HealthBucket, buckets)}
	cursors, instances := r.healthCursors(scope, ids, now)
	gaps, err := r.gaps(ctx, instances, h.From, now)
	if err != nil {
		return nil, err
	}
	failures, err := r.failures(ctx, ids, h.From)
	if err != nil {
		return nil, err
	}
	query := store.EventQuery{
		Services: ids, All: all, Kinds: []string{fleet.EventHealth, fleet.EventService, fleet.EventImported}, Since: h.From,
	}
	err = r.store.EachEvent(ctx, query, func(event *fleet.Event) {
		if c := cursors[event.ServiceID]; c != nil {
			addWithFailures(h, event.To, span{event.At, c.until}, failures[event.ServiceID], gaps[c.instance])
			c.before, c.until = event.From, event.At
			if event.Kind == fleet.EventImported {
				c.before = fleet.Unknown
			}
		}
	})
	if err != nil {
		return nil, err
	}
	for id, c := range cursors {
		addWithFailures(h, c.before, span{h.From, c.until}, failures[id], gaps[c.instance])
	}
	if err := r.addSamples(ctx, h, ids); err != nil {
		return nil, err
	}
	runs, err := r.store.Runs(ctx, store.RunQuery{Services: ids, All: all, Since: h.From, Limit: maxMarks})
	for _, run := range runs {
		if c := cursors[run.ServiceID]; c != nil && !run.DryRun {
			h.Runs = append(h.Runs, api.RunMark{At: run.StartedAt, Service: c.name, Number: run.Number, Result: run.Result()})
		}
	}
	summarizeHealth(h)
	for _, records := range failures {
		h.RestartsMissed = h.RestartsMissed || (h.Restarts == 0 && slices.ContainsFunc(records, func(p fleet.ProblemRecord) bool {
			return p.Cause == fleet.CauseCrashLoop || p.Cause == fleet.CauseOutOfMemory
		}))
	}
	return h, err
}

func (r *Reporter) addSamples(ctx context.Context, h *api.HealthHistory, ids []int64) error {
	resolution := store.CoarseSpan
	if h.To.Sub(h.From) <= store.FineFor {
		resolution = store.FineSpan
	}
	type cell struct {
		bucket  int
		service int64
	}
	sums := map[cell]store.Sample{}
	err := r.store.EachSample(ctx, ids, resolution, h.From, func(m *store.Sample) {
		at := cell{min(int(m.At.Sub(h.From)/stepOf(h)), buckets-1), m.ServiceID}
		h.Buckets[at.bucket].Restarts += m.Restarts
		if sum := sums[at]; m.Measured > 0 {
			sums[at] = store.Sample{Measured: sum.Measured + m.Measured, Millicores: sum.Millicores + m.Millicores, Bytes: sum.Bytes + m.Bytes}
		}
	})
	for at, sum := range sums {
		bucket := &h.Buckets[at.bucket]
		if bucket.CPU == nil {
			bucket.CPU, bucket.Memory = new(float64), new(float64)
		}
		*bucket.CPU += float64(sum.Millicores) / float64(sum.Measured)
		*bucket.Memory += float64(sum.Bytes) / float64(sum.Measured)
	}
	return err
}

func summarizeHealth(h *api.HealthHistory) {
	var up, down, unknown float64
	for _, bucket := range h.Buckets {
		up += bucket.Healthy + bucket.Progressing
		down += bucket.Degraded
		unknown += bucket.Unknown
		h.Restarts += bucket.Restarts
	}
	if up+down > 0 {
		h.Availability = new(up / (up + down))
	}
	if unknown > 0 {
		h.Unknown = unknown / (up + down + unknown)
	}
}
