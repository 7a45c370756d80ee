package text

import (
	"strings"
	"testing"
)

func TestSavedFormsReadAlike(t *testing.T) {
	for _, saved := range []string{"é\nb\n", "\xef\xbb\xbfé\r\nb\r\n", "é\rb\r", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00\n\x00"} {
		if got := string(Normalize([]byte(saved))); got != "é\nb\n" {
			t.Errorf("%q reads as %q", saved, got)
		}
	}
	if got := string(Normalize([]byte("\xff\xfea\x00b"))); got != "a\uFFFD" {
		t.Errorf("UTF-16 that is cut short reads as %q", got)
	}
	if _, err := Read(strings.NewReader(strings.Repeat("x", MaxFileSize+1)), "big"); err == nil {
		t.Error("a file past the limit was read")
	}
}

func TestTextStaysText(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Line("a\x1b[2J\nb\u202e\u009b"), "a\uFFFD[2J b\uFFFD\uFFFD"},
		{Block("a\r\n\tb\rc"), "a\n\tb\uFFFDc"},
		{Cell(" =1+1"), "' =1+1"},
		{string(JSON([]byte("\"é\u009b\u202e!\""))), `"é\u009b\u202e!"`},
		{Cell("1-2"), "1-2"},
		{Token("\u00a0\"Bearer  abc\"\n"), "abc"},
		{Shorten("ééééé", 3), "éé…"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
