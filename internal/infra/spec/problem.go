package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"argosy.example/argosy/internal/lib/text"
)

// Severity tells a problem that stops a run from one that does not.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Problem is one finding in one file.
type Problem struct {
	File       string   `json:"file"`
	Line       int      `json:"line"`
	Severity   Severity `json:"severity"`
	Message    string   `json:"message"`
	Suggestion string   `json:"suggestion"`
}

func (p Problem) String() string {
	label := ""
	if p.Severity == Warning {
		label = "warning: "
	}
	return text.Line(fmt.Sprintf("%s:%d: %s%s; %s", p.File, p.Line, label, p.Message, p.Suggestion))
}

// Problems are the findings of a load, in file and line order.
type Problems []Problem

// Of gives those of one severity.
func (ps Problems) Of(severity Severity) Problems {
	return slices.DeleteFunc(slices.Clone(ps), func(p Problem) bool { return p.Severity != severity })
}

// Err lists the errors, and is nil when there are only warnings.
func (ps Problems) Err() error {
	errs := ps.Of(Error)
	if len(errs) == 0 {
		return nil
	}
	var lines strings.Builder
	for _, p := range errs {
		lines.WriteString(p.String() + "\n")
	}
	return fmt.Errorf("%sthe repository has %s", &lines, text.Count(len(errs), "error"))
}

func (ps Problems) sort() {
	slices.SortStableFunc(ps, func(a, b Problem) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line)
	})
}

// Suggest words the Nearest of the choices as a question, or else lists them.
func Suggest(word string, choices []string) string {
	if near := Nearest(word, choices); near != "" {
		return fmt.Sprintf("did you mean %q?", near)
	}
	if len(choices) == 0 {
		return "none is defined"
	}
	return "use one of " + text.Shorten(strings.Join(choices, ", "), 300)
}

// Nearest is the choice that word is most likely a slip for, or "".
func Nearest(word string, choices []string) string {
	if len(word) > 200 {
		return ""
	}
	best, bestDistance := "", max(2, len(word)/3)+1
	for _, choice := range choices {
		if d := distance(strings.ToLower(word), strings.ToLower(choice)); d < bestDistance && d < len(choice) {
			best, bestDistance = choice, d
		}
	}
	return best
}

// distance is the Levenshtein distance.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
