package demo

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"time"

	"argosy.example/argosy/internal/fleet"
)

// RetainedServices have their environments' logs retained, and a past.
var RetainedServices = []string{"checkout-prod-eu", "storefront-prod-eu"}

// PastLogs gives six weeks of logs by pods that are gone. Every third one died badly.
func PastLogs(service string, now time.Time) iter.Seq2[fleet.LogSource, iter.Seq[fleet.LogLine]] {
	const pods, life = 12, 84 * time.Hour
	random := rand.New(rand.NewPCG(7, uint64(len(service)))) // The same logs every time.
	paths := []string{"/api/cart", "/api/orders", "/api/search", "/api/payments"}
	return func(yield func(fleet.LogSource, iter.Seq[fleet.LogLine]) bool) {
		for n := range pods {
			end := now.Add(-time.Hour - time.Duration(pods-1-n)*life)
			last := []string{"level=info received SIGTERM, draining connections", "level=info shut down"}
			if n%3 == 2 {
				last = []string{"level=error connection pool exhausted: 50 of 50 in use", "panic: cannot reach the database: i/o timeout"}
			}
			lines := func(yield func(fleet.LogLine) bool) {
				for at := end.Add(-life); at.Before(end); at = at.Add(time.Duration(random.Int64N(int64(40 * time.Minute)))) {
					text := fmt.Sprintf("level=info order=%d path=%s took=%dms", at.Unix()/60%100000, paths[random.IntN(len(paths))], 3+random.IntN(90))
					if random.IntN(25) == 0 {
						text = fmt.Sprintf("level=warn slow upstream took=%dms", 900+random.IntN(2000))
					}
					if !yield(fleet.LogLine{Time: at, Text: text}) {
						return
					}
				}
				_ = yield(fleet.LogLine{Time: end, Text: last[0]}) && yield(fleet.LogLine{Time: end, Text: last[1]})
			}
			if !yield(fleet.LogSource{
				Pod: fmt.Sprintf("%s-%09x-%05x", service, random.Int64N(1<<36), random.IntN(1<<20)), Container: "app",
			}, lines) {
				return
			}
		}
	}
}
