// Package text makes people's files readable whichever way they were saved, and makes their
// words harmless wherever they are printed.
package text

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize is the most that Argosy reads of a file that a person types.
const MaxFileSize = 4 << 20

// Normalize gives UTF-8 with no byte order mark and LF line ends. UTF-16 is recognised by its mark.
func Normalize(data []byte) []byte {
	data, _, _ = transform.Bytes(xunicode.BOMOverride(transform.Nop), data) // it replaces what it cannot decode, and never fails
	data = bytes.TrimSuffix(data, []byte("\x1a"))                           // the end-of-file mark that Windows' copy adds
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
}

// Read reads at most MaxFileSize from r, normalized. The name is for the error.
func Read(r io.Reader, name string) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxFileSize {
		return nil, fmt.Errorf("%s is larger than %d MiB; check that it is the right file", name, MaxFileSize>>20)
	}
	return Normalize(data), nil
}

// ReadFile is Read for a file.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(file, path)
}

// NoBreakSpace names a cause that cannot be seen, if the numbered line has it: text copied from a
// web page often does, and no parser takes it for a space. Line 0 stands for any.
func NoBreakSpace(data []byte, line int) string {
	number := 0
	for content := range bytes.Lines(data) {
		number++
		if (line == 0 || line == number) && bytes.ContainsRune(content, '\u00a0') {
			return fmt.Sprintf("line %d has a no-break space, so type its spaces anew", number)
		}
	}
	return ""
}

// Line makes s safe for one line of a terminal: line breaks and tabs become spaces, and other
// control characters, which could move the cursor or reorder text, become U+FFFD.
func Line(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\r' || r == '\t' {
			return ' '
		}
		return harmless(r)
	}, s)
}

// Block is Line for text that keeps its line breaks and tabs.
func Block(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' {
			return r
		}
		return harmless(r)
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

func harmless(r rune) rune {
	if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
		return unicode.ReplacementChar
	}
	return r
}

// JSON escapes the control characters that an encoder leaves as they are, though a terminal may obey them.
func JSON(data []byte) []byte {
	isUnescaped := func(r rune) bool { return r >= 0x7f && harmless(r) != r }
	var safe []byte
	for {
		at := bytes.IndexFunc(data, isUnescaped)
		if at < 0 && safe == nil {
			return data
		} else if at < 0 {
			return append(safe, data...)
		}
		r, size := utf8.DecodeRune(data[at:])
		safe, data = fmt.Appendf(append(safe, data[:at]...), `\u%04x`, r), data[at+size:]
	}
}

// Cell keeps a spreadsheet from running s as a formula when it opens a CSV file.
func Cell(s string) string {
	s = Block(s)
	if trimmed := strings.TrimSpace(s); trimmed != "" && strings.ContainsRune("=+-@", rune(trimmed[0])) {
		return "'" + s
	}
	return s
}

// Shorten cuts s to at most limit characters, marking the cut.
func Shorten(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	if runes := []rune(s); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return s
}

// List splits values on commas, trims the items and drops empty ones.
func List(values ...string) []string {
	var items []string
	for _, value := range values {
		for item := range strings.SplitSeq(value, ",") {
			item = strings.TrimSpace(item)
			if item != "" {
				items = append(items, item)
			}
		}
	}
	return items
}

// Count words a number of things: "1 service", "2 services".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Token gives the token in a file or a pasted field, without the spaces, quotes or "Bearer" that
// copying brings along.
func Token(s string) string {
	s = strings.TrimFunc(s, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || r == '"' || r == '\'' || r == '\x1a'
	})
	if scheme, token, found := strings.Cut(s, " "); found && strings.EqualFold(scheme, "bearer") {
		return strings.TrimSpace(token)
	}
	return s
}
