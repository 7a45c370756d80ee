// Package backup is the format of a backup file. After a first line that names the format comes
// one zstd frame, with its checksum, of JSON lines: a Header, each Table followed by its rows as
// arrays, and an end that counts the rows.
package backup

import (
	"io"
	"os"
	"time"
)

const (
	magic = "argosy backup, format "
	// Format changes only when an earlier reader could not follow. Every earlier one stays readable.
	Format = 1
	// maxLine is far above the largest row, and bounds what a damaged file can make a reader hold.
	maxLine = 64 << 20
	window  = 4 << 20
)

// Header says what wrote a backup, and what reading it needs.
type Header struct {
	CreatedAt time.Time `json:"createdAt"`
	Version   string    `json:"version"`
	// Migrations are those that the database had had.
	Migrations []int64 `json:"migrations"`
	// KeyID names the encryption key, which alone opens KeyCheck.
	KeyID    string `json:"keyId"`
	KeyCheck []byte `json:"keyCheck"`
}

// Kind is the type of a column's values.
type Kind string

// The kinds, whose values are int64, float64, bool, string and []byte, or nil.
const (
	Integer Kind = "integer"
	Real    Kind = "real"
	Boolean Kind = "boolean"
	Text    Kind = "text"
	Bytes   Kind = "bytes"
)

// Column is one of a table's.
type Column struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
}

// Table heads its rows.
type Table struct {
	Name    string   `json:"name"`
	Columns []Column `json:"columns"`
}

// marker is a line that is no row.
type marker struct {
	Table *Table `json:"table,omitzero"`
	End   *int64 `json:"end,omitzero"`
}

// IsFile reports whether a file starts as a backup does.
func IsFile(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(magic))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == magic
}
