package logs

import (
	"context"
	"iter"
	"sync"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
)

const (
	// chunkSpan closes a quiet stream's chunk, so that its lines expire on time.
	chunkSpan = int64(6 * time.Hour)
	maxBlocks = 32
	// podGone is the last state of a pod.
	podGone = "gone"
)

// A chunkWriter stores one stream. Its latest chunk grows with each flush, so that lines can be found at
// once and still be compressed in bulk.
type chunkWriter struct {
	archiver *Archiver

	mu      sync.Mutex
	cursor  store.LogCursor
	pending block
	open    store.LogChunk
	size    int // of the open chunk's texts
	blocks  int
	unsaved bool
}

func (w *chunkWriter) position() store.LogCursor {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.cursor
}

// add takes a line, or fails without taking it. Only a container's own lines move the cursor.
func (w *chunkWriter) add(ctx context.Context, line fleet.LogLine) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	at, flags := line.Time.UnixNano(), byte(0)
	if (w.open.Lines > 0 || w.pending.lines > 0) && (w.size+len(w.pending.texts) >= chunkBytes || at-w.start() > chunkSpan) {
		if err := w.save(ctx, true); err != nil {
			return err
		}
	}
	if line.Notice {
		flags = flagNotice
	} else {
		position := positionOf(w.cursor)
		position.Advance(line.Time)
		w.cursor.Last, w.cursor.Seen = position.Time.UnixNano(), position.Seen
	}
	if line.Cut {
		flags |= flagCut
	}
	w.pending.add(at, line.Text, flags)
	w.cursor.Ended, w.unsaved = "", true
	return nil
}

func (w *chunkWriter) start() int64 {
	if w.open.Lines > 0 {
		return w.open.First
	}
	return w.pending.first
}

// mark records that lines may be missing.
func (w *chunkWriter) mark(ctx context.Context, at time.Time, text string) error {
	return w.add(ctx, fleet.LogLine{Time: at, Text: text, Notice: true})
}

func (w *chunkWriter) flush(ctx context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.unsaved {
		return nil
	}
	return w.save(ctx, false)
}

// finish closes the open chunk. If the log was read to its end, ended is the pod's state then.
func (w *chunkWriter) finish(ctx context.Context, ended string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cursor.Ended = ended
	return w.save(ctx, true)
}

func (w *chunkWriter) save(ctx context.Context, last bool) error {
	if b := &w.pending; b.lines > 0 {
		if w.open.Lines == 0 {
			w.open = store.LogChunk{ID: w.archiver.nextID(), First: b.first, Last: b.last}
		}
		before := len(w.open.Data)
		w.open.Data, w.open.Lines = b.appendTo(w.open.Data), w.open.Lines+b.lines
		w.open.First, w.open.Last = min(w.open.First, b.first), max(w.open.Last, b.last)
		w.size, w.blocks, w.pending = w.size+len(b.texts), w.blocks+1, block{}
		defer w.archiver.wrote(len(w.open.Data) - before)
	}
	if w.blocks >= maxBlocks || (last && w.blocks > 1) {
		packed, err := repack(w.open.Data)
		if err != nil {
			return err
		}
		w.open.Data, w.blocks = packed, 1
	}
	var chunk *store.LogChunk
	if w.open.Lines > 0 {
		chunk = &w.open
	}
	if err := w.archiver.logs.Save(ctx, chunk, w.cursor); err != nil {
		return err
	}
	w.unsaved = false
	if last {
		w.open, w.size, w.blocks = store.LogChunk{}, 0, 0
	}
	return nil
}

// Import stores the whole log of a container that is no longer there to be collected.
func (a *Archiver) Import(ctx context.Context, serviceID int64, source fleet.LogSource, lines iter.Seq[fleet.LogLine]) error {
	stream := store.LogStream{ServiceID: serviceID, Pod: source.Pod, Container: source.Container}
	w := &chunkWriter{archiver: a, cursor: store.LogCursor{LogStream: stream}}
	for line := range lines {
		if err := w.add(ctx, line); err != nil {
			return err
		}
		w.cursor.Ended = podGone // or the collector would take it for a log that was cut short
	}
	return w.finish(ctx, podGone)
}

func positionOf(cursor store.LogCursor) fleet.LogPosition {
	return fleet.LogPosition{Time: time.Unix(0, cursor.Last), Seen: cursor.Seen}
}
