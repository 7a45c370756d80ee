package backup

import (
	"bytes"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"argosy.example/argosy/internal/fleet"
)

var (
	header = Header{CreatedAt: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC), Version: "1.0.0", Migrations: []int64{1, 2}, KeyCheck: []byte{1}}
	table  = Table{Name: "things", Columns: []Column{{"i", Integer}, {"r", Real}, {"b", Boolean}, {"t", Text}, {"x", Bytes}}}
	rows   = [][]any{
		{int64(math.MaxInt64), 0.1, true, "line\nbreak \u2028 é", []byte{0, '\n', 0xff}},
		{int64(0), 0.0, false, "", []byte{}},
		{nil, nil, nil, nil, nil},
	}
)

// write makes a backup of rows, and lets finish end it.
func write(t *testing.T, finish func(*Writer) error) []byte {
	t.Helper()
	var file bytes.Buffer
	w, err := NewWriter(&file, header)
	if err != nil {
		t.Fatal(err)
	}
	err = w.Table(table)
	for _, row := range rows {
		err = errors.Join(err, w.Row(row))
	}
	if err = errors.Join(err, finish(w)); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func finish(w *Writer) error {
	_, err := w.Finish()
	return err
}

type contents struct {
	header Header
	tables []Table
	rows   [][]any
}

func read(file []byte) (c contents, err error) {
	r, err := NewReader(bytes.NewReader(file))
	if err != nil {
		return c, err
	}
	defer r.Close()
	c.header = r.Header
	_, err = r.Read(func(table Table) error {
		c.tables = append(c.tables, table)
		return nil
	}, func(values []any, _ int) error {
		c.rows = append(c.rows, values)
		return nil
	})
	return c, err
}

var whole = contents{header, []Table{table}, rows}

func TestEveryKindOfValueComesBack(t *testing.T) {
	if got, err := read(write(t, finish)); err != nil || !reflect.DeepEqual(got, whole) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAFileCutAnywhereIsRefused(t *testing.T) {
	file := write(t, finish)
	for size := range file {
		if _, err := read(file[:size]); fleet.CodeOf(err) != fleet.Invalid {
			t.Errorf("%d of %d bytes: got %v", size, len(file), err)
		}
	}
}

func TestAChangedBitNeverGivesOtherData(t *testing.T) {
	file := write(t, finish)
	for bit := range 8 * len(file) {
		changed := slices.Clone(file)
		changed[bit/8] ^= 1 << (bit % 8)
		if got, err := read(changed); err == nil && !reflect.DeepEqual(got, whole) {
			t.Errorf("bit %d: got %+v", bit, got)
		}
	}
}

func TestAWellPackedFileWithWrongContentsIsRefused(t *testing.T) {
	for name, end := range map[string]func(*Writer) error{
		"no end":              func(w *Writer) error { return w.packed.Close() },
		"an uncounted row":    func(w *Writer) error { return errors.Join(w.line(rows[0]), finish(w)) },
		"a short row":         func(w *Writer) error { return errors.Join(w.Row(rows[0][:2]), finish(w)) },
		"text for an integer": func(w *Writer) error { return errors.Join(w.Row([]any{"1", nil, nil, nil, nil}), finish(w)) },
		"a line after it":     func(w *Writer) error { return errors.Join(w.line(marker{End: &w.rows}), finish(w)) },
	} {
		if _, err := read(write(t, end)); err == nil || !strings.Contains(err.Error(), "cut off or damaged") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestOtherFilesAreNamedForWhatTheyAre(t *testing.T) {
	for file, want := range map[string]string{
		"SQLite format 3\x00": "not a file that", magic + "2\n": "newer Argosy", magic + "1\r\n": "first line",
	} {
		if _, err := read([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", file, err)
		}
	}
}
