// Package logs measures retained logs: intake, size, and search beside `zstd -dc | grep`.
package logs

import (
	"bufio"
	"flag"
	"fmt"
	"iter"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/service/logs"
	"argosy.example/argosy/internal/store"
	"argosy.example/argosy/internal/store/storetest"
)

var searched = flag.Int("lines", 10_000_000, "how many lines are searched")

const (
	pods   = 4
	span   = 7 * 24 * time.Hour
	needle = "deadlock detected"
)

var began = time.Now().Add(-span)

// podLog is a web service's JSON log. Each request writes three lines, which share a random id.
func podLog(pod, lines int) iter.Seq[fleet.LogLine] {
	return func(yield func(fleet.LogLine) bool) {
		random := rand.New(rand.NewPCG(1, uint64(pod)))
		paths := []string{"/api/v1/cart", "/api/v1/orders", "/api/v1/products/search", "/api/v1/payments", "/healthz"}
		agents := []string{"Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) Safari/605.1.15", "shop-android/4.12.0 okhttp/4.12.0", "kube-probe/1.33"}
		step := span / time.Duration(lines)
		var id uint64
		var path string
		for n := range lines {
			at := began.Add(time.Duration(n)*step + time.Duration(random.Int64N(int64(step))))
			var rest string
			switch {
			case n%50_000 == 49_999:
				rest = `"level":"error","logger":"db","msg":"` + needle + `"`
			case n%3 == 0:
				id, path = random.Uint64(), paths[random.IntN(len(paths))]
				rest = fmt.Sprintf(`"level":"info","logger":"http","msg":"request started","method":"GET","path":%q,"client":"10.4.%d.%d","user_agent":%q`,
					path, random.IntN(4), random.IntN(250), agents[random.IntN(len(agents))])
			case n%3 == 1:
				rest = fmt.Sprintf(`"level":"debug","logger":"db","msg":"query finished","table":"orders","rows":%d,"duration_ms":%d`, random.IntN(20), int(random.ExpFloat64()*4))
			default:
				rest = fmt.Sprintf(`"level":"info","logger":"http","msg":"request finished","method":"GET","path":%q,"status":200,"bytes":%d,"duration_ms":%d`,
					path, random.IntN(9000), int(random.ExpFloat64()*30))
			}
			text := fmt.Sprintf(`{"time":"%s","service":"checkout","version":"2.14.1","request_id":"%016x",%s}`, at.UTC().Format(fleet.LogTimeLayout), id, rest)
			if !yield(fleet.LogLine{Time: at, Text: text}) {
				return
			}
		}
	}
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func open(b *testing.B) *logs.Archiver {
	b.Helper()
	k, err := logs.Open(b.Context(), storetest.Open(b, store.Options{Dir: b.TempDir(), Key: storetest.Key}), nil, nil, logs.Options{})
	check(b, err)
	b.Cleanup(k.Close)
	return k
}

// BenchmarkIntake compresses and commits lines on one core. Sizes leave out Kubernetes' own timestamps.
func BenchmarkIntake(b *testing.B) {
	lines, size := slices.Collect(podLog(0, 300_000)), 0
	for _, line := range lines {
		size += len(line.Text) + 1
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	k, service := open(b), fleet.Service{}
	for b.Loop() {
		service.ID++
		check(b, k.Import(b.Context(), service.ID, fleet.LogSource{Pod: "checkout", Container: "app"}, slices.Values(lines)))
	}
	held, err := k.Describe(b.Context(), &service)
	check(b, err)
	b.ReportMetric(float64(b.N*len(lines))/b.Elapsed().Seconds(), "lines/s")
	b.ReportMetric(float64(size)/float64(held.Bytes), "x-smaller")
}

// BenchmarkSearch reports how many times faster than the pipeline each search is.
func BenchmarkSearch(b *testing.B) {
	if _, err := exec.LookPath("zstd"); err != nil {
		b.Skip("zstd is not installed")
	}
	k, file := open(b), filepath.Join(b.TempDir(), "log.zst")
	compress := exec.CommandContext(b.Context(), "zstd", "-q", "-o", file)
	input, err := compress.StdinPipe()
	check(b, err)
	check(b, compress.Start())
	text := bufio.NewWriterSize(input, 1<<20)
	for pod := range pods {
		check(b, k.Import(b.Context(), 1, fleet.LogSource{Pod: fmt.Sprint("checkout-", pod), Container: "app"}, func(yield func(fleet.LogLine) bool) {
			for line := range podLog(pod, *searched/pods) {
				if _, _ = text.WriteString(line.Text + "\n"); !yield(line) { // Flush reports it
					return
				}
			}
		}))
	}
	check(b, text.Flush())
	check(b, input.Close())
	check(b, compress.Wait())

	for _, c := range []struct {
		name, text, pattern string
		query               logs.Query
	}{
		{name: "grep", pattern: needle},
		{name: "any-case", text: needle},
		{name: "one-hour", pattern: needle, query: logs.Query{Since: began.Add(span / 2), Until: began.Add(span/2 + time.Hour)}},
	} {
		b.Run(c.name, func(b *testing.B) {
			start := time.Now()
			count, err := exec.CommandContext(b.Context(), "sh", "-c", `zstd -dc "$0" | LC_ALL=C grep -c "$1"`, file, needle).Output()
			pipeline, found := time.Since(start), 0
			check(b, err)
			c.query.ServiceID = 1
			c.query.Filter, err = logs.NewFilter(c.text, c.pattern)
			check(b, err)
			for b.Loop() {
				found = 0
				check(b, k.Search(b.Context(), c.query, func(lines []fleet.LogLine) error { found += len(lines); return nil }))
			}
			if c.query.Since.IsZero() && strconv.Itoa(found) != strings.TrimSpace(string(count)) {
				b.Fatalf("found %d lines, and grep %s", found, count)
			}
			b.ReportMetric(pipeline.Seconds()*float64(b.N)/b.Elapsed().Seconds(), "x-faster")
		})
	}
}

// BenchmarkTenTimesTheLines gives the time to store and to search ten million lines, and the most
// heap in use meanwhile, over those of one million.
func BenchmarkTenTimesTheLines(b *testing.B) {
	measure := func(lines int) (storing, searching time.Duration, heap uint64) {
		k, sampled := open(b), time.Now()
		runtime.GC()
		sample := func() {
			if time.Since(sampled) > 20*time.Millisecond {
				var stats runtime.MemStats
				runtime.ReadMemStats(&stats)
				heap, sampled = max(heap, stats.HeapInuse), time.Now()
			}
		}
		start := time.Now()
		check(b, k.Import(b.Context(), 1, fleet.LogSource{Pod: "checkout", Container: "app"}, func(yield func(fleet.LogLine) bool) {
			for line := range podLog(0, lines) {
				if sample(); !yield(line) {
					return
				}
			}
		}))
		storing, start = time.Since(start), time.Now()
		filter, err := logs.NewFilter("", needle)
		check(b, err)
		check(b, k.Search(b.Context(), logs.Query{ServiceID: 1, Filter: filter}, func([]fleet.LogLine) error { sample(); return nil }))
		return storing, time.Since(start), heap
	}
	storing, searching, heap := measure(*searched / 10)
	moreStoring, moreSearching, moreHeap := measure(*searched)
	b.ReportMetric(moreStoring.Seconds()/storing.Seconds(), "x-store")
	b.ReportMetric(moreSearching.Seconds()/searching.Seconds(), "x-search")
	b.ReportMetric(float64(moreHeap)/float64(heap), "x-memory")
}
