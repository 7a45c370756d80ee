package text

import (
	"fmt"
	"strings"
)

// JoinFirst joins up to limit items with commas, and counts the rest: "a, b and 3 more".
func JoinFirst(items []string, limit int) string {
	if len(items) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:limit], ", "), len(items)-limit)
	}
	return strings.Join(items, ", ")
}
