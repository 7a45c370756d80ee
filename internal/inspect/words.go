package inspect

import (
	"strconv"
	"strings"

	"argosy.example/argosy/internal/fleet"
)

func itoa(n int) string { return strconv.Itoa(n) }

// some joins the first few of a list.
func some(items []string, limit int) string {
	if len(items) > limit {
		return strings.Join(items[:limit], ", ") + " and " + itoa(len(items)-limit) + " more"
	}
	return strings.Join(items, ", ")
}

// short abbreviates a commit's hash.
func short(revision string) string {
	if fleet.IsCommit(revision) && len(revision) > 7 {
		return revision[:7]
	}
	return revision
}
