package repository

import (
	"context"
	"strings"
	"time"
)

// CommitInfo is what people know a commit by.
type CommitInfo struct {
	ID, Author, Subject string
	Time                time.Time
}

// Info describes a commit as far as it can be read.
func (m *Mirror) Info(ctx context.Context, commit string) CommitInfo {
	info := CommitInfo{ID: commit}
	out, _ := m.git.run(ctx, "log", "-1", "--no-show-signature", "--format=%cI%n%an%n%s", commit)
	if lines := strings.SplitN(out, "\n", 3); len(lines) == 3 {
		info.Time, _ = time.Parse(time.RFC3339, lines[0])
		info.Author, info.Subject = lines[1], lines[2]
	}
	return info
}
