package logs

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"

	"argosy.example/argosy/internal/fleet"
)

func linesIn(chunk []byte, filter *Filter) (lines []fleet.LogLine, err error) {
	err = readChunk(chunk, filter, func(at int64, text []byte, flags byte) { lines = append(lines, lineOf(at, text, flags)) })
	return lines, err
}

func FuzzChunkKeepsLines(f *testing.F) {
	f.Add("GET /\n\nPANIC: é\x00\xff\n@[`{", int64(1), "panic")
	f.Add("\x1b[31mlevel=error\x1b[0m disk\nok", int64(-1<<62), "error DISK")
	f.Fuzz(func(t *testing.T, log string, step int64, sought string) {
		var chunk []byte
		var b block
		var want []fleet.LogLine
		for n, text := range strings.Split(log[:min(len(log), 1<<16)], "\n") {
			at, flags := step*int64(n*n), byte(len(text)%4)
			want = append(want, lineOf(at, []byte(text), flags))
			b.add(at, text, flags)
			if n%3 == 2 {
				chunk, b = b.appendTo(chunk), block{}
			}
		}
		chunk = b.appendTo(chunk)
		packed, _ := repack(chunk)
		filter, _ := NewFilter(strings.ReplaceAll(sought, "\n", ""), "")
		for _, data := range [][]byte{chunk, packed} {
			if got, err := linesIn(data, nil); err != nil || !slices.Equal(got, want) {
				t.Fatalf("got %v, %v; want %v", got, err, want)
			}
			matching := slices.DeleteFunc(slices.Clone(want), func(l fleet.LogLine) bool { return !filter.Matches(l) })
			if got, _ := linesIn(data, filter); !slices.Equal(got, matching) {
				t.Fatalf("found %v, want %v", got, matching)
			}
		}
	})
}

func FuzzDamagedChunk(f *testing.F) {
	var b block
	b.add(5, "a line", 0)
	whole := b.appendTo(nil)
	for cut := range whole {
		f.Add(whole[:cut+1])
	}
	f.Add([]byte{blockPlain, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x01})
	f.Fuzz(func(t *testing.T, chunk []byte) {
		_, err := linesIn(chunk, nil)
		if err == nil && len(chunk) > 0 && len(chunk) < len(whole) && bytes.HasPrefix(whole, chunk) {
			t.Fatal("a cut-off chunk read as whole")
		}
	})
}

func TestAPatternThatWouldBeSlowIsRefused(t *testing.T) {
	for pattern, refused := range map[string]bool{
		`^.{1000}x`: false, `(\d{1,3}\.){3}\d+`: false, strings.Repeat(`.{0,999}`, 100): true, `(abc){900}`: true,
	} {
		if _, err := NewFilter("", pattern); (err != nil && strings.Contains(err.Error(), "2000 parts")) != refused {
			t.Errorf("%.30s gave %v", pattern, err)
		}
	}
}

// A pattern's required text rules out whole blocks, and must never rule out a match.
func FuzzPatternFindsWhatRegexpDoes(f *testing.F) {
	f.Add(`(ab)+c?(?i:D)`, "xababd")
	f.Add(`a|b{2}`, "bb")
	f.Fuzz(func(t *testing.T, pattern, line string) {
		filter, err := NewFilter("", pattern)
		if err != nil || strings.ContainsAny(line, "\x1b\n") || len(line) > 1000 {
			return
		}
		var b block
		b.add(1, line, 0)
		if lines, _ := linesIn(b.appendTo(nil), filter); (len(lines) == 1) != regexp.MustCompile(pattern).MatchString(line) {
			t.Errorf("found %v", lines)
		}
	})
}

func TestFilter(t *testing.T) {
	for _, c := range []struct {
		search, grep, line string
		want               bool
	}{
		{"az timeout", "", "AZ TimeOut", true},
		{"`", "", "@", false},
		{"{", "", "[", false},
		{"ÉCHEC", "", "un échec", true},
		{"warn slow", "", "\x1b[33mwarn\x1b[0m slow", true},
		{"", `status=5\d\d$`, "status=503", true},
		{"", `status=5\d\d$`, "STATUS=503", false},
		{"", `(?i)status`, "STATUS=503", true},
		{"", `panic|fatal`, "fatal", true},
		{"", `(long text)?x`, "x", true},
		{"a", `b`, "b", false},
	} {
		var b block
		b.add(1, c.line, 0)
		filter, _ := NewFilter(c.search, c.grep)
		if lines, _ := linesIn(b.appendTo(nil), filter); (len(lines) == 1) != c.want {
			t.Errorf("%+v: found %v", c, lines)
		}
	}
}
