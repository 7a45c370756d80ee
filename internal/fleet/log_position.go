package fleet

import (
	"hash/crc32"
	"time"
)

// LogPosition is how far one container's log has been read. A log can be asked for only from a whole
// second, so a reader that reconnects uses it to skip what it has had. Times alone cannot do that:
// lines share them, and those of stdout and stderr are a little out of order. Time and Seen are all
// that must be stored.
type LogPosition struct {
	// Time is the latest of any line, and Seen counts the lines since the first that had it.
	Time time.Time
	Seen int64
	// Last, if set, is a checksum of the last line. A tail may have begun among lines of one time, and
	// Seen then counts too few of them.
	Last uint32

	skip     int64 // while resuming, how many of Seen are yet to come again
	rejoined bool
}

// Resume says that the next lines start over from some earlier point.
func (p *LogPosition) Resume() { p.skip, p.rejoined = p.Seen, false }

// Started reports whether any line has been read.
func (p *LogPosition) Started() bool { return p.Seen > 0 }

// Rejoined reports whether the line at Time has come again since Resume. If a new line comes first,
// those between may be lost.
func (p *LogPosition) Rejoined() bool { return p.rejoined }

// Advance takes the next line's time, and reports whether the line is new.
func (p *LogPosition) Advance(at time.Time) bool { return p.advance(at, 0) }

// AdvanceLine is Advance for a log that may have been opened with a tail.
func (p *LogPosition) AdvanceLine(line *LogLine) bool {
	return p.advance(line.Time, crc32.ChecksumIEEE([]byte(line.Text))|1)
}

func (p *LogPosition) advance(at time.Time, sum uint32) bool {
	switch {
	case at.After(p.Time):
		p.Time, p.Seen, p.skip = at, 1, 0
	case p.skip == 0:
		p.Seen++
	case p.rejoined || at.Equal(p.Time):
		p.rejoined = true
		if p.skip > 1 || sum == p.Last {
			p.skip--
		} else {
			p.Seen++
		}
		return false
	default:
		return false
	}
	p.Last = sum
	return true
}
