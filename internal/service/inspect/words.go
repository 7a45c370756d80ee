package inspect

import (
	"strconv"
	"strings"
)

func itoa(n int) string { return strconv.Itoa(n) }

// some joins the first few of a list.
func some(items []string, limit int) string {
	if len(items) > limit {
		return strings.Join(items[:limit], ", ") + " and " + itoa(len(items)-limit) + " more"
	}
	return strings.Join(items, ", ")
}
