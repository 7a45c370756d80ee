package backup

import (
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/zstd"
)

// Writer writes a backup as a stream. Without Finish, a reader refuses what it wrote.
type Writer struct {
	packed *zstd.Encoder
	rows   int64
}

// NewWriter starts a backup.
func NewWriter(out io.Writer, header Header) (*Writer, error) {
	if _, err := fmt.Fprintf(out, "%s%d\n", magic, Format); err != nil {
		return nil, err
	}
	packed, err := zstd.NewWriter(out, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(window), zstd.WithEncoderCRC(true))
	if err != nil {
		return nil, err
	}
	w := &Writer{packed: packed}
	return w, w.line(header)
}

func (w *Writer) line(value any) error {
	data, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	if len(data) >= maxLine {
		return fmt.Errorf("a row is larger than the %d MiB that a backup takes", maxLine>>20)
	}
	_, err = w.packed.Write(append(data, '\n'))
	return err
}

// Table starts a table.
func (w *Writer) Table(table Table) error { return w.line(marker{Table: &table}) }

// Row adds to the last table.
func (w *Writer) Row(values []any) error {
	w.rows++
	return w.line(values)
}

// Finish completes the backup, and counts its rows.
func (w *Writer) Finish() (int64, error) {
	if err := w.line(marker{End: &w.rows}); err != nil {
		return 0, err
	}
	return w.rows, w.packed.Close()
}
