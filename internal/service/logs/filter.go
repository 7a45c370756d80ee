package logs

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"argosy.example/argosy/internal/fleet"
)

// Filter picks lines by their text, as it reads without its colours or, for JSON, as it is shown. Nil picks them all.
type Filter struct {
	text    []byte // in lower case
	ascii   bool
	pattern *regexp.Regexp
	literal []byte   // in every line that the pattern matches
	pieces  [][]byte // for mayShow
}

// NewFilter takes text to find in any letter case, and a regular expression. Either may be empty.
func NewFilter(text, pattern string) (f *Filter, err error) {
	if text == "" && pattern == "" {
		return f, nil
	}
	f = &Filter{text: []byte(strings.ToLower(text)), ascii: utf8.RuneCountInString(text) == len(text)}
	f.notePieces()
	if pattern == "" {
		return f, nil
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err == nil && expandedSize(parsed) > maxPattern {
		return nil, fleet.Errorf(fleet.Invalid,
			"The pattern has more than %d parts once its counts, such as {1000}, are written out. Use * or + in their place.", maxPattern)
	}
	if f.pattern, err = regexp.Compile(pattern); err != nil {
		return nil, fleet.Errorf(fleet.Invalid,
			"grep takes a regular expression (%s). Put a backslash before a sign that stands for itself, or use search for plain text.",
			strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	f.literal = requiredLiteral(parsed)
	f.notePieces()
	return f, nil
}

// maxPattern bounds the work for each byte of a log, which grows with the pattern.
const maxPattern = 2000

func expandedSize(re *syntax.Regexp) (size int) {
	switch {
	case re.Op == syntax.OpLiteral:
		return len(re.Rune)
	case len(re.Sub) == 0:
		return 1
	}
	for _, part := range re.Sub {
		size += expandedSize(part)
	}
	return size * max(re.Min, re.Max, 1)
}

func requiredLiteral(re *syntax.Regexp) (longest []byte) {
	if re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase == 0 && !slices.Contains(re.Rune, utf8.RuneError) {
		return []byte(string(re.Rune))
	}
	if re.Op == syntax.OpConcat || re.Op == syntax.OpCapture || re.Op == syntax.OpPlus {
		for _, part := range re.Sub {
			if literal := requiredLiteral(part); len(literal) > len(longest) {
				longest = literal
			}
		}
	}
	return longest
}

// Matches reports whether the filter picks a line. It picks every notice.
func (f *Filter) Matches(line fleet.LogLine) bool {
	return f == nil || line.Notice || f.matches([]byte(line.Text), new([]byte))
}

const escape = 0x1b

// mayMatch rules out a whole block at once. Colours may stand in the middle of what is sought.
func (f *Filter) mayMatch(texts []byte, folded *[]byte) bool {
	return f == nil || f.contains(texts, folded) || bytes.IndexByte(texts, escape) >= 0 || f.mayShow(texts, folded)
}

func (f *Filter) matches(text []byte, folded *[]byte) bool {
	if f == nil {
		return true
	}
	if bytes.IndexByte(text, escape) >= 0 {
		text = []byte(fleet.LogLine{Text: string(text)}.Printable(false))
	}
	if f.matchesExactly(text, folded) {
		return true
	}
	if !bytes.HasPrefix(text, []byte("{")) || !f.mayShow(text, folded) {
		return false
	}
	shown := shownJSON(text)
	return shown != nil && f.matchesExactly(shown, folded)
}

func (f *Filter) matchesExactly(text []byte, folded *[]byte) bool {
	return f.contains(text, folded) && (f.pattern == nil || f.pattern.Match(text))
}

func (f *Filter) contains(text []byte, folded *[]byte) bool {
	switch {
	case !bytes.Contains(text, f.literal):
		return false
	case len(f.text) == 0:
		return true
	case !f.ascii:
		return bytes.Contains(bytes.ToLower(text), f.text)
	}
	*folded = lowerASCII((*folded)[:0], text)
	return bytes.Contains(*folded, f.text)
}

// lowerASCII works on eight bytes at a time, since every byte of a search passes through it.
func lowerASCII(into, text []byte) []byte {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	into = append(append(into, text...), make([]byte, 7)...)
	for rest := into; len(rest) >= 8; rest = rest[8:] {
		word := binary.LittleEndian.Uint64(rest)
		low := word &^ highs
		capitals := (low + (0x80-'A')*ones) &^ (low + (0x7f-'Z')*ones) &^ word & highs
		binary.LittleEndian.PutUint64(rest, word|capitals>>2)
	}
	return into[:len(text)]
}
