package secret

import "testing"

func TestMask(t *testing.T) {
	var m Masker
	m.Add("abcd")
	m.Add("cdef")
	m.Add("first line\nsecond line")
	m.AddVariables(map[string]string{"PGPASSWORD": "long enough", "API_TOKEN": "test", "TOKEN_FILE": "/run/some/file", "DB": "postgres://u:in-a-url-9@h/d"})
	for line, want := range map[string]string{
		"x abcdef y abcd":     "x *** y ***",
		"> second line":       "> ***",
		"bG9uZyBlbm91Z2g=":    "***=",
		"in-a-url-9":          "***",
		"test /run/some/file": "test /run/some/file",
	} {
		if got := m.Mask(line); got != want {
			t.Errorf("Mask(%q) = %q, want %q", line, got, want)
		}
	}
}
