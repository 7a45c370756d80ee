package backup

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/zstd"

	"argosy.example/argosy/internal/fleet"
)

// Reader reads a backup as a stream. Nothing that it gives is proven until Read has returned nil.
type Reader struct {
	Header Header
	packed *zstd.Decoder
	lines  *bufio.Scanner
}

func damaged(cause error) error {
	return fleet.Errorf(fleet.Invalid, "The backup is cut off or damaged (%s). Nothing was changed. Copy it again, as binary and through no terminal, or use another.", cause)
}

// NewReader reads the header. Close must follow.
func NewReader(in io.Reader) (*Reader, error) {
	buffered := bufio.NewReader(in)
	first, err := buffered.ReadSlice('\n')
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
		return nil, err
	}
	digits, isBackup := strings.CutPrefix(string(first), magic)
	switch format, err := strconv.Atoi(strings.TrimSuffix(digits, "\n")); {
	case !isBackup:
		return nil, fleet.Errorf(fleet.Invalid, "This is not a file that 'argosy backup' wrote. Nothing was changed.")
	case err != nil || format < 1:
		return nil, damaged(errors.New("its first line was changed"))
	case format > Format:
		return nil, fleet.Errorf(fleet.Invalid,
			"The backup has format %d, from a newer Argosy. Nothing was changed. Restore it with that version.", format)
	}
	packed, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window))
	if err != nil {
		return nil, err
	}
	r := &Reader{packed: packed, lines: bufio.NewScanner(packed)}
	r.lines.Buffer(make([]byte, 64<<10), maxLine)
	line, err := r.line()
	if err == nil {
		err = json.Unmarshal(line, &r.Header)
	}
	if err != nil {
		r.Close()
		return nil, damaged(err)
	}
	return r, nil
}

// Close releases the reader's memory.
func (r *Reader) Close() { r.packed.Close() }

func (r *Reader) line() ([]byte, error) {
	if r.lines.Scan() && r.lines.Err() == nil {
		return r.lines.Bytes(), nil
	}
	return nil, cmp.Or(r.lines.Err(), io.ErrUnexpectedEOF)
}

// Blame gives the file's own damage in place of an error that the damage may have caused.
func (r *Reader) Blame(err error) error {
	if _, unread := io.Copy(io.Discard, r.packed); unread != nil {
		return damaged(unread)
	}
	return err
}

// Read hands over each table and then its rows, checks that the file is whole, and counts the rows.
func (r *Reader) Read(eachTable func(Table) error, eachRow func(values []any, size int) error) (rows int64, err error) {
	var columns []Column
	for {
		line, err := r.line()
		if err != nil {
			return 0, damaged(err)
		}
		var m marker
		var values []any
		if bytes.HasPrefix(line, []byte("[")) {
			values, err = decodeRow(line, columns)
		} else {
			err = json.Unmarshal(line, &m)
		}
		switch {
		case err != nil:
			return 0, damaged(errors.New("a line cannot be read"))
		case values != nil:
			rows++
			err = eachRow(values, len(line))
		case m.Table != nil:
			columns = m.Table.Columns
			err = eachTable(*m.Table)
		case m.End == nil || *m.End != rows || r.lines.Scan():
			return 0, damaged(errors.New("it does not end as it should"))
		case r.lines.Err() != nil:
			return 0, damaged(r.lines.Err())
		default:
			return rows, nil
		}
		if err != nil {
			return 0, r.Blame(err)
		}
	}
}

func decodeRow(line []byte, columns []Column) ([]any, error) {
	var cells []jsontext.Value
	err := json.Unmarshal(line, &cells)
	if err != nil || len(cells) == 0 || len(cells) != len(columns) {
		return nil, errors.New("no row of its table")
	}
	values := make([]any, len(cells))
	for n, cell := range cells {
		if cell.Kind() == 'n' {
			continue
		}
		switch kind := columns[n].Kind; kind {
		case Integer:
			values[n], err = decodeCell[int64](cell)
		case Real:
			values[n], err = decodeCell[float64](cell)
		case Boolean:
			values[n], err = decodeCell[bool](cell)
		case Text:
			values[n], err = decodeCell[string](cell)
		case Bytes:
			values[n], err = decodeCell[[]byte](cell)
		default:
			err = fmt.Errorf("no kind %q", kind)
		}
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func decodeCell[T any](cell jsontext.Value) (value T, err error) {
	err = json.Unmarshal(cell, &value)
	return value, err
}
