package logs

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"argosy.example/argosy/internal/index"
	"argosy.example/argosy/internal/service/inspect"
	"argosy.example/argosy/internal/store"
)

// The limits that hold unless Options say otherwise.
const (
	DefaultRetention = 12 * 7 * 24 * time.Hour
	DefaultMaxBytes  = 5 << 30
	DefaultStreams   = 100
)

// Options take their defaults where they are zero.
type Options struct {
	Retention time.Duration
	MaxBytes  int64
	// Streams is how many containers of one instance are read at once.
	Streams int
	// ExportURL takes OTLP over HTTP, with ExportHeaders written as NAME=VALUE,NAME=VALUE.
	ExportURL, ExportHeaders string
	// TimeUnit is the unit of the collector's pauses, a second but in tests.
	TimeUnit time.Duration
	Now      func() time.Time
}

// Archiver is safe for concurrent use.
type Archiver struct {
	options  Options
	store    *store.Store
	logs     *store.Logs
	index    *index.Index
	inspect  *inspect.Inspector
	exporter *exporter
	// freeBytes tells the room on the logs' disk, where that is known.
	freeBytes func() (int64, bool)

	lastID atomic.Int64
	// untrimmed counts the bytes written since the cap was last enforced.
	untrimmed atomic.Int64
	trimNow   chan struct{}
}

// Open makes a keeper, which is closed before its store is.
func Open(ctx context.Context, s *store.Store, x *index.Index, inspector *inspect.Inspector, o Options) (*Archiver, error) {
	o.Retention, o.MaxBytes = cmp.Or(o.Retention, DefaultRetention), cmp.Or(o.MaxBytes, DefaultMaxBytes)
	o.Streams, o.TimeUnit = cmp.Or(o.Streams, DefaultStreams), cmp.Or(o.TimeUnit, time.Second)
	if o.Now == nil {
		o.Now = time.Now
	}
	k := &Archiver{options: o, store: s, index: x, inspect: inspector, freeBytes: s.FreeBytes, trimNow: make(chan struct{}, 1)}
	var err error
	if o.ExportURL != "" {
		if k.exporter, err = newExporter(k); err != nil {
			return nil, err
		}
	}
	k.logs, err = s.OpenLogs(ctx)
	return k, err
}

// Close releases the logs' database.
func (k *Archiver) Close() { logError(context.Background(), k.logs.Close()) }

// Run collects, expires and exports until ctx ends. One replica runs it.
func (k *Archiver) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { k.collect(ctx) })
	if k.exporter != nil {
		running.Go(func() { k.exporter.run(ctx) })
	}
	for ctx.Err() == nil {
		logError(ctx, k.Trim(ctx))
		select {
		case <-ctx.Done():
		case <-k.trimNow:
		case <-time.After(60 * k.options.TimeUnit):
		}
	}
}

// Trim drops what is past the retention, and then the oldest of what is over the size cap.
func (k *Archiver) Trim(ctx context.Context) error {
	k.untrimmed.Store(0)
	limit, err := k.limit(ctx)
	if err != nil {
		return err
	}
	capped, err := k.logs.Trim(ctx, k.horizon(), limit)
	switch {
	case capped > 0 && limit < k.options.MaxBytes:
		slog.Warn("The disk is nearly full, so the oldest retained logs were dropped; make room to keep more", "bytes", capped)
	case capped > 0:
		slog.Warn("Retained logs are at their size cap, so the oldest were dropped; raise --log-max-size to keep more", "bytes", capped)
	}
	return err
}

// diskReserve is what logs leave free for the fleet's own data.
const diskReserve = 128 << 20

// limit is the size cap, or less if the disk cannot hold that much.
func (k *Archiver) limit(ctx context.Context) (int64, error) {
	free, known := k.freeBytes()
	if !known || free-diskReserve >= k.options.MaxBytes {
		return k.options.MaxBytes, nil
	}
	holdings, err := k.logs.Holdings(ctx, 0)
	room := free - diskReserve
	for _, holding := range holdings {
		room += holding.Bytes
	}
	return min(k.options.MaxBytes, max(room, 0)), err
}

// horizon is the time of the oldest line that is kept.
func (k *Archiver) horizon() time.Time {
	return time.Unix(0, max(0, k.options.Now().UnixNano()-int64(k.options.Retention)))
}

// wrote has the cap enforced early, so that a flood cannot run far past it.
func (k *Archiver) wrote(bytes int) {
	if k.untrimmed.Add(int64(bytes)) > min(k.options.MaxBytes/50, diskReserve/4) {
		select {
		case k.trimNow <- struct{}{}:
		default:
		}
	}
}

// nextID numbers chunks here and not in the database, so that a commit of unknown fate can be repeated.
func (k *Archiver) nextID() int64 {
	for {
		last := k.lastID.Load()
		if next := max(last+1, time.Now().UnixNano()); k.lastID.CompareAndSwap(last, next) {
			return next
		}
	}
}

// pause waits so many paces, and reports whether to go on.
func (k *Archiver) pause(ctx context.Context, paces int) bool {
	select {
	case <-ctx.Done():
	case <-time.After(time.Duration(paces) * k.options.TimeUnit):
	}
	return ctx.Err() == nil
}

func logError(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		slog.Error("Could not read or write retained logs", "error", err)
	}
}
