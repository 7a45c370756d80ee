package metrics

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
	"argosy.example/argosy/internal/kube"
	"argosy.example/argosy/internal/lib/loop"
)

const (
	// UsageSpan is how far back the history goes.
	UsageSpan     = time.Hour
	usageInterval = 15 * time.Second
	// maxPods bounds one cluster's history to about 30 MB.
	maxPods          = 10_000
	parallelClusters = 16
)

// UsageHistory remembers the last hour of pods' CPU and memory. Each replica keeps its own in memory,
// so it starts anew with the server. It is safe for concurrent use.
type UsageHistory struct {
	mu       sync.Mutex
	clusters map[string]map[podKey]*series
}

type podKey struct{ namespace, name string }

type series struct {
	uid, owner string
	points     []point
}

type point struct {
	at, kibibytes uint32
	millicores    float32
}

// NewUsageHistory makes an empty history.
func NewUsageHistory() *UsageHistory { return &UsageHistory{clusters: map[string]map[podKey]*series{}} }

// Run measures the clusters that have services, until ctx ends. A slow one delays no other.
func (h *UsageHistory) Run(ctx context.Context, x *index.Index, clientOf func(cluster string) (*kube.Client, error)) {
	var running sync.WaitGroup
	defer running.Wait()
	var busy sync.Map
	slots := make(chan struct{}, parallelClusters)
	if !loop.Sleep(ctx, usageInterval) { // agents connect first
		return
	}
	loop.Every(ctx, "measure pods", usageInterval, func(ctx context.Context) error {
		h.expire(time.Now())
		for _, cluster := range x.Clusters(fleet.Everything) {
			if cluster.Reach == fleet.ReachNone || cluster.Services == 0 {
				continue
			}
			if _, already := busy.LoadOrStore(cluster.Name, true); already {
				continue
			}
			running.Go(func() {
				defer busy.Delete(cluster.Name)
				slots <- struct{}{}
				defer func() { <-slots }()
				if client, err := clientOf(cluster.Name); err == nil {
					h.Sample(ctx, cluster.Name, client)
				}
			})
		}
		return nil
	})
}

// Sample measures a cluster once. A failure leaves a gap; asking for current values tells why.
func (h *UsageHistory) Sample(ctx context.Context, cluster string, client *kube.Client) {
	measured, err := client.Usage(ctx, "", nil)
	if err != nil {
		return
	}
	// Whose a pod is must be learnt while it lives.
	for _, namespace := range h.record(cluster, measured) {
		pods, _ := client.Pods(ctx, namespace)
		h.mu.Lock()
		for _, pod := range pods {
			if s := h.clusters[cluster][podKey{namespace, pod.Metadata.Name}]; s != nil {
				s.uid, s.owner = pod.Metadata.UID, pod.Owner()
			}
		}
		h.mu.Unlock()
	}
}

// record gives the namespaces that have pods of unknown owner.
func (h *UsageHistory) record(cluster string, measured []fleet.PodUsage) (namespaces []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.clusters[cluster] == nil {
		h.clusters[cluster] = map[podKey]*series{}
	}
	pods := h.clusters[cluster]
	for _, pod := range measured {
		key := podKey{pod.Namespace, pod.Name}
		if pod.CPU == nil || pod.Memory == nil || (pods[key] == nil && len(pods) == maxPods) {
			continue
		}
		s := cmp.Or(pods[key], new(series))
		next := point{
			uint32(pod.MeasuredAt.Unix()), uint32(*pod.Memory >> 10), float32(*pod.CPU),
		} //nolint:gosec // they fit until 2106, and up to 4 TiB
		pods[key] = s
		if len(s.points) == 0 || s.points[len(s.points)-1].at < next.at {
			s.points = append(s.points, next)
		}
		if s.uid == "" && !slices.Contains(namespaces, pod.Namespace) {
			namespaces = append(namespaces, pod.Namespace)
		}
	}
	return namespaces
}

func (h *UsageHistory) expire(now time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	oldest := now.Add(-UsageSpan).Unix()
	for _, pods := range h.clusters {
		for key, s := range pods {
			s.points = slices.DeleteFunc(s.points, func(p point) bool { return int64(p.at) < oldest })
			if len(s.points) == 0 {
				delete(pods, key)
			}
		}
	}
}

// Of gives the history of a cluster's pods that have, or were made by, one of the UIDs.
func (h *UsageHistory) Of(cluster string, uids map[string]bool) []fleet.UsageSeries {
	h.mu.Lock()
	defer h.mu.Unlock()
	var found []fleet.UsageSeries
	for key, s := range h.clusters[cluster] {
		if !uids[s.uid] && !uids[s.owner] {
			continue
		}
		one := fleet.UsageSeries{Pod: key.name, Namespace: key.namespace}
		for _, p := range s.points {
			one.Times = append(one.Times, int64(p.at))
			one.CPU = append(one.CPU, p.millicores)
			one.Memory = append(one.Memory, int64(p.kibibytes)<<10)
		}
		found = append(found, one)
	}
	slices.SortFunc(found, func(a, b fleet.UsageSeries) int { return cmp.Compare(a.Pod, b.Pod) })
	return found
}
