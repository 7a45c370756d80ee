// Package memory keeps a long-running process's resident memory near what it needs.
package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The heap may grow by the larger of these between collections. A percentage alone would have a
// small heap collected hundreds of times a second during an import, and a large one doubled.
const (
	leastGarbage = 10 << 20
	leastPercent = 25
)

// PaceCollector sets the garbage collector's target after each cycle, unless GOGC is set.
func PaceCollector() {
	if os.Getenv("GOGC") == "" {
		repace(0)
	}
}

func repace(before int) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := percentFor(live[0].Value.Uint64())
	if percent != before {
		debug.SetGCPercent(percent)
	}
	runtime.AddCleanup(new(*int), repace, percent) // it runs when the next cycle finds the value unused
}

func percentFor(live uint64) int {
	const runtimesLeastHeap = 4 << 20
	return max(leastPercent, int(100*leastGarbage/max(live, runtimesLeastHeap)))
}
