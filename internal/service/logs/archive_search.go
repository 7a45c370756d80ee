package logs

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
)

const (
	searchWorkers = 4
	batchLines    = 1000
	// MaxTail bounds the lines that a search holds at once.
	MaxTail = 100_000
)

// Query picks retained lines from Since up to, but not at, Until.
type Query struct {
	ServiceID      int64
	Pod, Container string
	Since, Until   time.Time
	Filter         *Filter
	// Tail keeps only the newest so many lines; 0 keeps all.
	Tail int
}

// chunkResult is what a search wants of one chunk.
type chunkResult struct {
	store.LogChunk
	lines []fleet.LogLine
	err   error
}

// Search hands emit the lines that match, and the marks of what is missing, merged by time, in
// batches that it must not keep.
func (a *Archiver) Search(ctx context.Context, q Query, emit func([]fleet.LogLine) error) error {
	if q.Tail > MaxTail {
		return fleet.Errorf(fleet.Invalid, "Of retained logs, tail takes up to %d lines. Leave it out to read them all.", MaxTail)
	}
	chunks := store.ChunkQuery{ServiceID: q.ServiceID, Pod: q.Pod, Container: q.Container, Backwards: q.Tail > 0,
		Since: max(nanos(q.Since), a.horizon().UnixNano()), Until: math.MaxInt64}
	if !q.Until.IsZero() {
		chunks.Until = nanos(q.Until)
	}
	state, err := a.logs.State(ctx, q.ServiceID)
	if err == nil && state.DroppedBefore > 0 && state.DroppedBefore >= chunks.Since {
		err = emit([]fleet.LogLine{{Notice: true, Text: fmt.Sprintf("Lines up to %s were dropped, as retained logs reached their size cap.",
			time.Unix(0, state.DroppedBefore).UTC().Format(time.RFC3339))}})
	}
	if err != nil {
		return err
	}
	if q.Tail > 0 {
		return tailChunks(a.scan(ctx, chunks, q.Filter), q.Tail, emit)
	}
	return mergeChunks(a.scan(ctx, chunks, q.Filter), emit)
}

// nanos is UnixNano for any time, however far off.
func nanos(t time.Time) int64 { return max(0, int64(t.Sub(time.Unix(0, 0)))) }

// scan gives chunks in the query's order, reading a few ahead.
func (a *Archiver) scan(ctx context.Context, q store.ChunkQuery, filter *Filter) iter.Seq[chunkResult] {
	return func(yield func(chunkResult) bool) {
		var ahead []chan chunkResult
		defer func() {
			for _, result := range ahead {
				<-result
			}
		}()
		drain := func(keep int) bool {
			for len(ahead) > keep {
				next := <-ahead[0]
				ahead = ahead[1:]
				if !yield(next) {
					return false
				}
			}
			return true
		}
		for {
			page, err := a.logs.Chunks(ctx, q)
			if err != nil {
				yield(chunkResult{err: err})
				return
			}
			for _, chunk := range page {
				result := make(chan chunkResult, 1)
				go func() { result <- a.open(ctx, chunk, q.Since, q.Until, filter) }()
				ahead = append(ahead, result)
				if !drain(searchWorkers) {
					return
				}
			}
			if len(page) < store.LogPage {
				drain(0)
				return
			}
			q.After = &page[len(page)-1]
		}
	}
}

func (a *Archiver) open(ctx context.Context, chunk store.LogChunk, since, until int64, filter *Filter) chunkResult {
	data, err := a.logs.ChunkData(ctx, chunk.ID)
	f := chunkResult{LogChunk: chunk, err: err}
	keep := func(at int64, text []byte, flags byte) {
		// A chunk may have grown since it was listed.
		if at >= since && at < until && at <= chunk.Last {
			line := lineOf(at, text, flags)
			line.Pod, line.Container = chunk.Pod, chunk.Container
			f.lines = append(f.lines, line)
		}
	}
	if readChunk(data, filter, keep) != nil {
		keep(max(since, chunk.First), []byte("Lines are missing here: their chunk is damaged."), flagNotice)
	}
	return f
}

// mergeChunks holds only the chunks that overlap in time.
func mergeChunks(chunks iter.Seq[chunkResult], emit func([]fleet.LogLine) error) error {
	var open []chunkResult
	var batch []fleet.LogLine
	release := func(before int64) error {
		for len(open) > 0 {
			first := 0
			for i := range open {
				if cmp.Or(open[i].lines[0].Time.Compare(open[first].lines[0].Time), cmp.Compare(open[i].ID, open[first].ID)) < 0 {
					first = i
				}
			}
			line := open[first].lines[0]
			if line.Time.UnixNano() >= before {
				break
			}
			open[first].lines = open[first].lines[1:]
			if len(open[first].lines) == 0 {
				open = slices.Delete(open, first, first+1)
			}
			batch = append(batch, line)
			if len(batch) == batchLines {
				if err := emit(batch); err != nil {
					return err
				}
				batch = batch[:0]
			}
		}
		if len(batch) == 0 {
			return nil
		}
		defer func() { batch = batch[:0] }()
		return emit(batch)
	}
	for chunk := range chunks {
		if chunk.err != nil {
			return chunk.err
		}
		if err := release(chunk.First); err != nil {
			return err
		}
		if len(chunk.lines) > 0 {
			open = append(open, chunk)
		}
	}
	return release(math.MaxInt64)
}

// tailChunks reads backwards until no older chunk can matter.
func tailChunks(chunks iter.Seq[chunkResult], tail int, emit func([]fleet.LogLine) error) error {
	var lines []fleet.LogLine
	for chunk := range chunks {
		if chunk.err != nil {
			return chunk.err
		}
		if len(lines) == tail && chunk.Last < lines[0].Time.UnixNano() {
			break
		}
		if len(chunk.lines) > 0 {
			lines = slices.Concat(chunk.lines, lines)
			slices.SortStableFunc(lines, func(a, b fleet.LogLine) int { return a.Time.Compare(b.Time) })
			lines = lines[max(0, len(lines)-tail):]
		}
	}
	for batch := range slices.Chunk(lines, batchLines) {
		if err := emit(batch); err != nil {
			return err
		}
	}
	return nil
}
