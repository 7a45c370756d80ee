package logs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"

	"argosy.example/argosy/internal/fleet"
)

// A chunk is one block or more, so that it can grow without being compressed again. A block is:
//
//	a byte: blockPlain, or blockWithNotices
//	a uvarint length, and a zstd frame of stamps: for each line, a varint of the nanoseconds since
//	  the line before (or since 1970) and a byte of flags
//	a uvarint length, and a zstd frame of texts, each ended by a line feed
//
// Stamps stand apart so that a search that finds nothing never decodes them.
const (
	blockPlain       = 1
	blockWithNotices = 2

	flagCut    = 1
	flagNotice = 2

	// chunkBytes of text fill a chunk.
	chunkBytes = 512 << 10
	// maxFrame bounds what a damaged chunk can make a reader allocate.
	maxFrame = 8 * chunkBytes
)

var errDamaged = errors.New("the chunk is damaged")

// Both are made at first use, so that a server that retains nothing pays nothing. Their options are valid.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBetterCompression), zstd.WithEncoderConcurrency(1),
			zstd.WithWindowSize(chunkBytes), zstd.WithLowerEncoderMem(true))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxFrame), zstd.WithDecoderConcurrency(searchWorkers))
		return d
	})
)

// A block gathers lines.
type block struct {
	stamps, texts    []byte
	lines            int
	first, last, now int64
	notices          bool
}

func (b *block) add(at int64, text string, flags byte) {
	if b.lines == 0 {
		b.first, b.last = at, at
	}
	b.stamps = append(binary.AppendVarint(b.stamps, at-b.now), flags)
	b.texts = append(append(b.texts, strings.ReplaceAll(text, "\n", " ")...), '\n')
	b.first, b.last, b.now = min(b.first, at), max(b.last, at), at
	b.lines++
	b.notices = b.notices || flags&flagNotice != 0
}

func (b *block) appendTo(chunk []byte) []byte {
	kind := byte(blockPlain)
	if b.notices {
		kind = blockWithNotices
	}
	chunk = append(chunk, kind)
	for _, column := range [][]byte{b.stamps, b.texts} {
		frame := encoder().EncodeAll(column, nil)
		chunk = append(binary.AppendUvarint(chunk, uint64(len(frame))), frame...)
	}
	return chunk
}

// scratch is the memory that reading a chunk takes.
type scratch struct{ stamps, texts, folded []byte }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// readChunk visits a chunk's notices, and its lines that pass the filter. The text is only lent.
func readChunk(chunk []byte, filter *Filter, visit func(at int64, text []byte, flags byte)) error {
	s, _ := scratches.Get().(*scratch)
	defer scratches.Put(s)
	for len(chunk) > 0 {
		kind := chunk[0]
		stamps, rest, ok := cutFrame(chunk[1:])
		texts, rest, alsoOK := cutFrame(rest)
		chunk = rest
		if !ok || !alsoOK || (kind != blockPlain && kind != blockWithNotices) {
			return errDamaged
		}
		var err error
		if s.texts, err = decoder().DecodeAll(texts, s.texts[:0]); err != nil {
			return errDamaged
		}
		if kind == blockPlain && !filter.mayMatch(s.texts, &s.folded) {
			continue
		}
		if s.stamps, err = decoder().DecodeAll(stamps, s.stamps[:0]); err != nil {
			return errDamaged
		}
		if err := s.eachLine(filter, visit); err != nil {
			return err
		}
	}
	return nil
}

func (s *scratch) eachLine(filter *Filter, visit func(at int64, text []byte, flags byte)) error {
	stamps, texts := s.stamps, s.texts
	for at := int64(0); len(stamps)+len(texts) > 0; {
		delta, n := binary.Varint(stamps)
		end := bytes.IndexByte(texts, '\n')
		if n <= 0 || n == len(stamps) || end < 0 {
			return errDamaged
		}
		at += delta
		if flags := stamps[n]; flags&flagNotice != 0 || filter.matches(texts[:end], &s.folded) {
			visit(at, texts[:end], flags)
		}
		stamps, texts = stamps[n+1:], texts[end+1:]
	}
	return nil
}

func cutFrame(data []byte) (frame, rest []byte, ok bool) {
	size, n := binary.Uvarint(data)
	if n <= 0 || size > uint64(len(data[n:])) {
		return nil, nil, false
	}
	return data[n:][:size], data[n:][size:], true
}

// repack makes one block of a chunk's many, which compresses far better.
func repack(chunk []byte) ([]byte, error) {
	var b block
	err := readChunk(chunk, nil, func(at int64, text []byte, flags byte) { b.add(at, string(text), flags) })
	return b.appendTo(nil), err
}

func lineOf(at int64, text []byte, flags byte) fleet.LogLine {
	return fleet.LogLine{Time: time.Unix(0, at).UTC(), Text: string(text), Cut: flags&flagCut != 0, Notice: flags&flagNotice != 0}
}
