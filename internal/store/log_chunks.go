package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

const (
	// chunkOverhead is about what a chunk's row and index entries take beside its data.
	chunkOverhead = 400
	// LogPage is the most chunks that one call lists or drops.
	LogPage = 256
)

// LogStream is one container of one pod.
type LogStream struct {
	ServiceID              int64
	Pod, PodUID, Container string
}

// LogCursor is how far a stream has been stored.
type LogCursor struct {
	LogStream
	// Last is the latest time of any line, and Seen counts the lines since the first that had it.
	Last, Seen int64
	// Ended is the state of the pod in which its log was read to the end, if it was.
	Ended string
}

// LogChunk is a run of one stream's lines. Times are Unix nanoseconds.
type LogChunk struct {
	ID, ServiceID   int64
	Pod, Container  string
	First, Last     int64
	Lines, Exported int
	Data            []byte
}

// Save commits a chunk, which is new or has grown or is nil, together with its stream's cursor. It may be repeated.
func (l *Logs) Save(ctx context.Context, chunk *LogChunk, c LogCursor) error {
	return l.db.write(ctx, func(tx *sql.Tx) error {
		if chunk != nil {
			err := execIn(ctx, tx, `INSERT INTO log_chunks (id, service_id, pod, container, first_at, last_at, lines, size, data)
				VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT (id) DO UPDATE SET
				first_at = excluded.first_at, last_at = excluded.last_at, lines = excluded.lines, size = excluded.size, data = excluded.data`,
				chunk.ID, c.ServiceID, c.Pod, c.Container, chunk.First, chunk.Last, chunk.Lines, len(chunk.Data)+chunkOverhead, chunk.Data)
			if err != nil {
				return err
			}
		}
		return execIn(ctx, tx,
			`INSERT INTO log_cursors (service_id, pod, pod_uid, container, last_at, seen, ended) VALUES ($1, $2, $3, $4, $5, $6, $7)
			ON CONFLICT (service_id, pod, pod_uid, container) DO UPDATE SET last_at = excluded.last_at, seen = excluded.seen, ended = excluded.ended`,
			c.ServiceID, c.Pod, c.PodUID, c.Container, c.Last, c.Seen, c.Ended)
	})
}

// Cursors gives those of a service's streams that are of the named pods, or have not ended.
func (l *Logs) Cursors(ctx context.Context, serviceID int64, pods []string) ([]LogCursor, error) {
	var c conditions
	c.add("service_id = %s", serviceID)
	names := []any{""}
	for _, pod := range pods {
		names = append(names, pod)
	}
	c.add("(ended = '' OR pod IN (%s))", names...)
	return collect(ctx, l.db.reader, `SELECT service_id, pod, pod_uid, container, last_at, seen, ended FROM log_cursors`+c.where(), c.args,
		func(c *LogCursor) []any {
			return []any{&c.ServiceID, &c.Pod, &c.PodUID, &c.Container, &c.Last, &c.Seen, &c.Ended}
		})
}

// ChunkQuery picks the chunks of a service that overlap [Since, Until).
type ChunkQuery struct {
	ServiceID      int64
	Pod, Container string
	Since, Until   int64
	// Backwards orders them by their ends, newest first, and not by their starts.
	Backwards bool
	// After is the last chunk of the page before.
	After *LogChunk
}

// Chunks lists a page of chunks, without their data. A chunk with no pod concerns every pod.
func (l *Logs) Chunks(ctx context.Context, q ChunkQuery) ([]LogChunk, error) {
	var c conditions
	c.add("service_id = %s", q.ServiceID)
	c.add("last_at >= %s", q.Since)
	c.add("first_at < %s", q.Until)
	if q.Pod != "" {
		c.add("pod IN ('', %s)", q.Pod)
	}
	if q.Container != "" {
		c.add("container IN ('', %s)", q.Container)
	}
	order := "first_at, id"
	if q.Backwards {
		order = "last_at DESC, id DESC"
	}
	if q.After != nil && q.Backwards {
		c.add("(last_at, id) < (%s)", q.After.Last, q.After.ID)
	} else if q.After != nil {
		c.add("(first_at, id) > (%s)", q.After.First, q.After.ID)
	}
	return collect(ctx, l.db.reader,
		`SELECT id, pod, container, first_at, last_at FROM log_chunks`+c.where()+` ORDER BY `+order+` LIMIT `+c.list(LogPage), c.args,
		func(c *LogChunk) []any { return []any{&c.ID, &c.Pod, &c.Container, &c.First, &c.Last} })
}

// ChunkData gives nothing for a chunk that has been dropped since it was listed.
func (l *Logs) ChunkData(ctx context.Context, id int64) (data []byte, err error) {
	err = l.db.reader.QueryRowContext(ctx, `SELECT data FROM log_chunks WHERE id = $1`, id).Scan(&data)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return data, err
}

// Unexported lists the oldest chunks that have lines to export, without their data.
func (l *Logs) Unexported(ctx context.Context) ([]LogChunk, error) {
	return collect(ctx, l.db.reader, `SELECT id, service_id, pod, container, lines, exported FROM log_chunks WHERE exported < lines ORDER BY id LIMIT $1`, []any{LogPage},
		func(c *LogChunk) []any {
			return []any{&c.ID, &c.ServiceID, &c.Pod, &c.Container, &c.Lines, &c.Exported}
		})
}

// MarkExported records how many of a chunk's lines have been delivered.
func (l *Logs) MarkExported(ctx context.Context, id int64, lines int) error {
	return l.db.exec(ctx, `UPDATE log_chunks SET exported = $2 WHERE id = $1`, id, lines)
}

// Trim drops the chunks that ended before a time, and then the oldest until the rest fit maxBytes.
// It works in short transactions, and gives how many bytes the cap took.
func (l *Logs) Trim(ctx context.Context, before time.Time, maxBytes int64) (capped int64, err error) {
	type aged struct{ id, last, size, service int64 }
	var total int64
	err = l.db.reader.QueryRowContext(ctx, `SELECT CAST(coalesce(sum(size), 0) AS BIGINT) FROM log_chunks`).Scan(&total)
	for more := true; more && err == nil; {
		err = l.db.write(ctx, func(tx *sql.Tx) error {
			oldest, err := collect(ctx, tx, `SELECT id, last_at, size, service_id FROM log_chunks ORDER BY last_at, id LIMIT $1`, []any{LogPage},
				func(c *aged) []any { return []any{&c.id, &c.last, &c.size, &c.service} })
			more = len(oldest) == LogPage
			for _, c := range oldest {
				expired := c.last < before.UnixNano()
				if err != nil || (!expired && total <= maxBytes) {
					more = false
					break
				}
				total -= c.size
				err = execIn(ctx, tx, `DELETE FROM log_chunks WHERE id = $1`, c.id)
				if err == nil && !expired {
					capped += c.size
					err = execIn(ctx, tx, `INSERT INTO log_states (service_id, dropped_before) VALUES ($1, $2) ON CONFLICT (service_id)
						DO UPDATE SET dropped_before = excluded.dropped_before WHERE log_states.dropped_before < excluded.dropped_before`, c.service, c.last)
				}
			}
			return err
		})
	}
	if err == nil {
		err = l.db.exec(ctx, `DELETE FROM log_cursors WHERE last_at < $1`, before.UnixNano())
	}
	return capped, err
}
