package logs

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"maps"
	"strings"
	"time"

	"argosy.example/argosy/internal/fleet"
)

// A Cursor is how far a reader has come in each container's log. It goes out with every batch, and a
// reader that reconnects hands it back, so that no client needs a rule of its own for resuming.
type Cursor struct {
	resumed bool
	// since is where the request began, so that "15m ago" does not move on between connections.
	since     time.Time
	positions map[uint32]*fleet.LogPosition // by sourceKey
}

// cursorEntry is a position as it travels. It is small, since a cursor of 200 containers must fit in a URL.
type cursorEntry struct {
	Source, Last, Seen uint32
	Nanos              int64
}

func sourceKey(pod, container string) uint32 {
	return crc32.ChecksumIEEE([]byte(pod + "/" + container))
}

// ParseCursor reads what String wrote. With no text it gives the cursor of a new reader.
func ParseCursor(text string) (*Cursor, error) {
	c := &Cursor{resumed: text != "", positions: map[uint32]*fleet.LogPosition{}}
	if text == "" {
		return c, nil
	}
	data, err := base64.RawURLEncoding.DecodeString(strings.TrimSpace(text))
	size := binary.Size(cursorEntry{})
	entries := make([]cursorEntry, len(data)/size)
	if err == nil {
		_, err = binary.Decode(data, binary.BigEndian, entries)
	}
	if err != nil || len(entries) == 0 || len(data)%size != 0 {
		return nil, fleet.Errorf(fleet.Invalid, "after must be the id of one of this log's events.")
	}
	if start := entries[0].Nanos; start != 0 {
		c.since = time.Unix(0, start)
	}
	for _, e := range entries[1:] {
		c.positions[e.Source] = &fleet.LogPosition{Time: time.Unix(0, e.Nanos), Seen: int64(e.Seen), Last: e.Last}
		c.positions[e.Source].Resume()
	}
	return c, nil
}

func (c *Cursor) String() string {
	entries := []cursorEntry{{Nanos: nanos(c.since)}}
	for source, p := range c.positions {
		entries = append(entries, cursorEntry{Source: source, Last: p.Last, Seen: uint32(p.Seen), Nanos: nanos(p.Time)})
	}
	data, _ := binary.Append(nil, binary.BigEndian, entries) // every field has a fixed size
	return base64.RawURLEncoding.EncodeToString(data)
}

// begin fixes a new request's start, or gives a resumed one the start that it had. A tail has been had by then.
func (c *Cursor) begin(q *Query) {
	if c.resumed {
		q.Since, q.Tail = c.since, 0
	}
	c.since = q.Since
}

// sinceFor is where one container's log is to be asked for. One that has brought nothing yet is read from the start.
func (c *Cursor) sinceFor(request *fleet.LogRequest) time.Time {
	if p := c.positions[sourceKey(request.Pod.Name, request.Container)]; p != nil && c.resumed {
		return later(request.Since, p.Time.Add(-liveResumeMargin))
	}
	return request.Since
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// advance moves past the lines, and gives those that the reader has not had.
func (c *Cursor) advance(lines []fleet.LogLine) []fleet.LogLine {
	fresh := make([]fleet.LogLine, 0, len(lines))
	for i := range lines {
		line := &lines[i]
		if line.Notice || line.Time.IsZero() || c.positionOf(line).AdvanceLine(line) {
			fresh = append(fresh, *line)
		}
	}
	return fresh
}

func (c *Cursor) positionOf(line *fleet.LogLine) *fleet.LogPosition {
	key := sourceKey(line.Pod, line.Container)
	if c.positions[key] == nil {
		c.positions[key] = new(fleet.LogPosition)
	}
	return c.positions[key]
}

// keepOnly forgets the containers that have gone, once there are more than could be read at once.
func (c *Cursor) keepOnly(requests []podRequest) {
	if len(c.positions) <= maxStreams {
		return
	}
	current := map[uint32]bool{}
	for _, request := range requests {
		current[sourceKey(request.Pod.Name, request.Container)] = true
	}
	maps.DeleteFunc(c.positions, func(source uint32, _ *fleet.LogPosition) bool { return !current[source] })
}

// trackOrdered resumes a stream that is in order of time throughout, as retained lines are. Its start moves along
// with it, so the cursor holds only the containers that wrote lately.
func (c *Cursor) trackOrdered(source Stream) Stream {
	return func(ctx context.Context, emit func([]fleet.LogLine) error) error {
		return source(ctx, func(lines []fleet.LogLine) error {
			for _, line := range lines {
				if !line.Notice && len(c.positions) == 0 {
					c.since = line.Time // a tail began here
					break
				}
			}
			lines = c.advance(lines)
			if len(lines) == 0 {
				return nil
			}
			c.since = later(c.since, lines[len(lines)-1].Time.Add(-liveResumeMargin))
			maps.DeleteFunc(c.positions, func(_ uint32, p *fleet.LogPosition) bool { return p.Time.Before(c.since) })
			return emit(lines)
		})
	}
}
