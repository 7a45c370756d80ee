// Package texttest saves a file in the ways that editors and Windows do.
package texttest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// EachForm runs a test on each saved form of a clean file, which lies under the name in a new directory.
func EachForm(t *testing.T, name, clean string, test func(t *testing.T, path string)) {
	t.Helper()
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	wide := func(order unicode.Endianness) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(windows) // any UTF-8 has that form
		return encoded
	}
	for form, content := range map[string]string{
		"clean": clean, "bom": "\ufeff" + clean, "crlf": windows, "bom-crlf": "\ufeff" + windows, "cr": strings.ReplaceAll(clean, "\n", "\r"),
		"mixed-ends": strings.Replace(clean, "\n", "\r\n", 2), "utf-16le": wide(unicode.LittleEndian), "utf-16be": wide(unicode.BigEndian),
		"no-last-newline": strings.TrimRight(clean, "\n"), "blank-lines": "\n\n" + clean + "\n\n", "trailing-spaces": strings.ReplaceAll(clean, "\n", "  \n"),
		"end-of-file-mark": windows + "\x1a",
	} {
		t.Run(form, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), name)
			if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
			test(t, path)
		})
	}
}

// AliasBomb is YAML of 200 KiB that expands to gigabytes, with too few values for a count of them to notice.
func AliasBomb() string {
	return "long: &a " + strings.Repeat("x", 100<<10) + "\nmany: [" + strings.Repeat("*a,", 30_000) + "]\n"
}
