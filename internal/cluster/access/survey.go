package access

import (
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"sync"
	"time"

	"argosy.example/argosy/internal/store"
)

const (
	surveyInterval = time.Minute
	surveyWidth    = 16
)

// Survey asks each cluster for its version and nodes: when the way to it changes, and then every
// minute. One replica runs it.
func (c *Clusters) Survey(ctx context.Context) {
	type visit struct {
		way string
		at  time.Time
	}
	var (
		running sync.WaitGroup
		mu      sync.Mutex
		found   = map[string]store.Observation{}
		visits  = map[string]visit{}
		slots   = make(chan struct{}, surveyWidth)
	)
	defer running.Wait()
	ticker := time.NewTicker(500 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		for cluster, link := range c.index.Links() {
			// A sealed value starts with its nonce, which is enough to tell it from the one before.
			way := fmt.Sprintf("%d %.12x", link.Agent.Since.UnixNano(), link.Kubeconfig)
			if last := visits[cluster]; last.way == way && time.Since(last.at) < surveyInterval {
				continue
			}
			visits[cluster] = visit{way, time.Now()}
			running.Go(func() {
				slots <- struct{}{}
				defer func() { <-slots }()
				if seen := c.observe(ctx, cluster, link.Observed); !reflect.DeepEqual(seen, link.Observed) {
					mu.Lock()
					defer mu.Unlock()
					found[cluster] = seen
				}
			})
		}
		mu.Lock()
		if len(found) > 0 {
			if err := c.store.SaveObservations(ctx, found); err != nil && ctx.Err() == nil {
				slog.Warn("Could not store what clusters say of themselves", "error", err)
			}
			clear(found)
		}
		mu.Unlock()
	}
}

// observe keeps the last facts of a cluster that does not answer.
func (c *Clusters) observe(ctx context.Context, cluster string, last store.Observation) store.Observation {
	client, err := c.Client(cluster)
	if err != nil {
		return store.Observation{ClusterFacts: last.ClusterFacts} // the agent's state, or the lack of one, says why
	}
	facts, err := client.Facts(ctx)
	if err != nil {
		return store.Observation{ClusterFacts: last.ClusterFacts, Error: err.Error()}
	}
	return store.Observation{ClusterFacts: facts}
}
