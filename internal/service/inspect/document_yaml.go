package inspect

import (
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v2"
)

// yaml writes text of several lines as a block, so that a diff shows the line that changed.
func (d document) yaml() string {
	if d == nil {
		return ""
	}
	// Not by way of JSON text, whose control characters a YAML parser would refuse.
	data, _ := yaml.Marshal(d) // it holds only what JSON can
	plain := string(data)
	if !strings.Contains(plain, `\n`) || strings.ContainsFunc(plain, isStandIn) || strings.Contains(plain, `\uE`) {
		return plain
	}
	var s standIns
	data, _ = yaml.Marshal(s.hide(map[string]any(d)))
	return strings.Map(s.reveal, string(data))
}

// standIns are the characters that a block may hold, but for which the library quotes the whole text: a
// space at a line's end, a tab, and those beyond 16 bits. While it writes, private-use characters take their places.
type standIns []rune

const firstStandIn, lastStandIn = '\uE000', '\uF8FF'

func isStandIn(r rune) bool { return firstStandIn <= r && r <= lastStandIn }

func (s *standIns) hide(value any) any {
	switch value := value.(type) {
	case map[string]any:
		hidden := make(map[string]any, len(value))
		for key, child := range value {
			hidden[key] = s.hide(child)
		}
		return hidden
	case []any:
		hidden := make([]any, len(value))
		for i, child := range value {
			hidden[i] = s.hide(child)
		}
		return hidden
	case string:
		return s.hideInText(value)
	}
	return value
}

func (s *standIns) hideInText(text string) string {
	unfit := func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsGraphic(r) }
	// The library must see white space at the very start, to say how far the block is indented.
	if !strings.Contains(text, "\n") || strings.ContainsFunc(text, unfit) || strings.HasPrefix(text, " \n") || text[0] == '\t' {
		return text
	}
	runes := []rune(text)
	for i, r := range runes {
		endsLine := r == ' ' && (i+1 == len(runes) || runes[i+1] == '\n')
		if endsLine || r == '\t' || r > 0xFFFF {
			runes[i] = s.standInFor(r)
		}
	}
	return string(runes)
}

func (s *standIns) standInFor(r rune) rune {
	at := slices.Index(*s, r)
	switch {
	case at >= 0:
		return firstStandIn + rune(at)
	case len(*s) > lastStandIn-firstStandIn:
		return r
	}
	*s = append(*s, r)
	return firstStandIn + rune(len(*s)-1)
}

func (s standIns) reveal(r rune) rune {
	if isStandIn(r) && int(r-firstStandIn) < len(s) {
		return s[r-firstStandIn]
	}
	return r
}
