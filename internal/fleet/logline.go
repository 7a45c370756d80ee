package fleet

import (
	"regexp"
	"strings"
	"time"
	"unicode"
)

// MaxLogLine is the most bytes that a log line keeps.
const MaxLogLine = 64 << 10

// LogLine is a line that a container wrote, or a remark of Argosy's about the log.
type LogLine struct {
	Time      time.Time `json:"time,omitzero"`
	Pod       string    `json:"pod,omitzero"`
	Container string    `json:"container,omitzero"`
	Text      string    `json:"text" doc:"As it was written, with any control sequences."`
	Cut       bool      `json:"cut,omitzero" doc:"The line was longer than 64 KiB."`
	Notice    bool      `json:"notice,omitzero" doc:"The text is Argosy's remark, and not the container's."`
	Dropped   int       `json:"dropped,omitzero" doc:"On a notice: how many lines the reader was too slow for."`
	State     string    `json:"state,omitzero" enum:"following,no-pods,pod-gone,no-answer" doc:"On a notice: how a followed log stands from now on."`
}

// The states of a followed log.
const (
	LogFollowing = "following"
	LogNoPods    = "no-pods"
	LogPodGone   = "pod-gone"
	LogNoAnswer  = "no-answer"
)

// LogRequest asks for the log of one container.
type LogRequest struct {
	Pod       ResourceRef
	Container string // may be empty for a pod with only one
	Follow    bool
	Previous  bool
	Tail      int // 0 for all
	Since     time.Time
}

// LogTimeLayout has a fixed width, so that lines align.
const LogTimeLayout = "2006-01-02T15:04:05.000Z07:00"

// Source is POD/CONTAINER, or as much of it as is known.
func (l LogLine) Source() string { return strings.TrimSuffix(l.Pod+"/"+l.Container, "/") }

var (
	controlSequence = regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]`)
	colourSequence  = regexp.MustCompile(`^\x1b\[[0-9;]*m$`)
)

// Printable is the text made safe for a terminal, with a mark if it was cut or is a notice. Of its
// control sequences only colours can stay.
func (l LogLine) Printable(colours bool) string {
	var out strings.Builder
	if l.Notice {
		out.WriteString("[argosy] ")
	}
	from, coloured := 0, false
	if strings.IndexByte(l.Text, 0x1b) >= 0 {
		for _, at := range controlSequence.FindAllStringIndex(l.Text, -1) {
			out.WriteString(strings.Map(visible, l.Text[from:at[0]]))
			from = at[1]
			if colours && colourSequence.MatchString(l.Text[at[0]:at[1]]) {
				out.WriteString(l.Text[at[0]:at[1]])
				coloured = true
			}
		}
	}
	out.WriteString(strings.Map(visible, l.Text[from:]))
	if coloured {
		out.WriteString("\x1b[0m")
	}
	if l.Cut {
		out.WriteString(" [cut at 64 KiB]")
	}
	return out.String()
}

func visible(r rune) rune {
	if r != '\t' && (unicode.IsControl(r) || (r > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, r))) {
		return unicode.ReplacementChar
	}
	return r
}
