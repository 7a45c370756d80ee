package access

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"time"

	"argosy.example/argosy/internal/lib/loop"
	"argosy.example/argosy/internal/store"
)

const (
	probeInterval  = time.Minute
	parallelProbes = 16
)

// Probe asks each cluster for its version and nodes: when the way to it changes, and then every
// minute. One replica runs it.
func (c *Clusters) Probe(ctx context.Context) {
	type attempt struct {
		route string
		at    time.Time
	}
	var (
		running  sync.WaitGroup
		mu       sync.Mutex
		found    = map[string]store.Observation{}
		attempts = map[string]attempt{}
		slots    = make(chan struct{}, parallelProbes)
	)
	defer running.Wait()
	loop.Every(ctx, "store what clusters say of themselves", 500*time.Millisecond, func(ctx context.Context) error {
		for cluster, link := range c.index.Links() {
			// A sealed value starts with its nonce, which is enough to tell it from the one before.
			route := fmt.Sprintf("%d %.12x", link.Agent.Since.UnixNano(), link.Kubeconfig)
			if last := attempts[cluster]; last.route == route && time.Since(last.at) < probeInterval {
				continue
			}
			attempts[cluster] = attempt{route, time.Now()}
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
		defer mu.Unlock()
		if len(found) == 0 {
			return nil
		}
		// What could not be stored is kept, or the next round would be idle and pass for a recovery.
		err := c.store.SaveObservations(ctx, found)
		if err == nil {
			clear(found)
		}
		return err
	})
}

// observe keeps the last known version and nodes of a cluster that does not answer.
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
