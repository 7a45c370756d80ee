package cli

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/rivo/uniseg"
	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/lib/text"
)

// format is the value of -o.
type format struct {
	value   string
	choices []string
}

// formatFlag adds -o, which takes table, json and any others given.
func formatFlag(command *cobra.Command, others ...string) *format {
	f := &format{value: "table", choices: append([]string{"table", "json"}, others...)}
	command.Flags().VarP(f, "output", "o", "output format: "+strings.Join(f.choices, ", "))
	_ = command.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(f.choices, cobra.ShellCompDirectiveNoFileComp))
	return f
}

func (f *format) String() string { return f.value }
func (f *format) Type() string   { return "format" }
func (f *format) isJSON() bool   { return f.value == "json" }

func (f *format) Set(value string) error {
	value = strings.ToLower(strings.TrimSpace(value))
	if !slices.Contains(f.choices, value) {
		return fmt.Errorf("use one of %s", strings.Join(f.choices, ", "))
	}
	f.value = value
	return nil
}

// printJSON writes what the API would: an empty list is never null.
func (a *App) printJSON(value any) error {
	data, err := json.Marshal(value, jsontext.WithIndent("  "), json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		_, err = a.Out.Write(append(text.JSON(data), '\n'))
	}
	return err
}

// printResult prints value as JSON, or else the sentence.
func (a *App) printResult(f *format, value any, sentence string, args ...any) error {
	if f.isJSON() {
		return a.printJSON(value)
	}
	_, err := fmt.Fprintln(a.Out, text.Block(fmt.Sprintf(sentence, args...)))
	return err
}

// notef writes progress or a remark to stderr.
func (a *App) notef(sentence string, args ...any) {
	fmt.Fprintln(a.Err, text.Block(fmt.Sprintf(sentence, args...)))
}

// printList prints items as {"items": […], "total": N} or as a table.
func printList[T any](a *App, f *format, items []T, header []string, row func(T) []string) error {
	if f.isJSON() {
		return a.printJSON(struct {
			Items []T `json:"items"`
			Total int `json:"total"`
		}{items, len(items)})
	}
	rows := append(make([][]string, 0, len(items)+1), header)
	for _, item := range items {
		rows = append(rows, row(item))
	}
	return printTable(a.Out, rows)
}

// printTable aligns rows by their width on a terminal. An empty cell reads "-".
func printTable(out io.Writer, rows [][]string) error {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			row[i] = text.Line(cell)
			if cell == "" {
				row[i] = "-"
			}
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], displayWidth(row[i]))
		}
	}
	buffered := bufio.NewWriter(out)
	for _, row := range rows {
		for i, cell := range row {
			if i < len(row)-1 {
				cell += strings.Repeat(" ", widths[i]-displayWidth(cell)+2)
			}
			_, _ = buffered.WriteString(cell) // Flush reports it
		}
		_ = buffered.WriteByte('\n')
	}
	return buffered.Flush()
}

func displayWidth(s string) int {
	for i := range len(s) {
		if s[i] >= 0x80 {
			return uniseg.StringWidth(s)
		}
	}
	return len(s)
}

// age words how long ago t was, in its largest unit: "40s", "5m", "3h", "12d".
func age(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	switch d := max(time.Since(t), 0); {
	case d < time.Minute:
		return fmt.Sprintf("%ds", int(d.Seconds()))
	case d < time.Hour:
		return fmt.Sprintf("%dm", int(d.Minutes()))
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", int(d.Hours()))
	default:
		return fmt.Sprintf("%dd", int(d.Hours()/24))
	}
}

// clock gives a time in the reader's zone.
func clock(t time.Time) string { return t.Local().Format(time.DateTime) }

func yesNo(value bool) string {
	if value {
		return "yes"
	}
	return "no"
}

// joinSet lists the words that apply.
func joinSet(words map[string]bool) string {
	maps.DeleteFunc(words, func(_ string, applies bool) bool { return !applies })
	return strings.Join(slices.Sorted(maps.Keys(words)), ", ")
}

// removed is the result of a command that removes something.
func removed(name string) map[string]any { return map[string]any{"name": name, "removed": true} }

// facts are the rows of a table of names and values.
type facts [][]string

// add gives each value that is not empty a row.
func (f *facts) add(name string, values ...string) {
	for _, value := range values {
		if value != "" {
			*f = append(*f, []string{name + ":", value})
		}
	}
}
