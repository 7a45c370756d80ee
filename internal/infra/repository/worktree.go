package repository

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Worktree is a temporary checkout of one commit. It has a Git directory of its own, so that
// what a hook does with Git touches no other.
type Worktree struct {
	Dir string // the infrastructure's folder

	top     string
	written time.Time
}

// Checkout makes a worktree. The label appears in its path.
func (m *Mirror) Checkout(ctx context.Context, commit, label string) (*Worktree, error) {
	top, err := os.MkdirTemp("", "argosy-"+label+"-")
	if err != nil {
		return nil, err
	}
	w := &Worktree{Dir: filepath.Join(top, m.Prefix), top: top}
	if err := m.populate(ctx, w, commit); err != nil {
		_ = os.RemoveAll(top)
		return nil, fmt.Errorf("cannot make a worktree: %w", err)
	}
	w.written = time.Now()
	return w, nil
}

func (m *Mirror) populate(ctx context.Context, w *Worktree, commit string) error {
	gitDir := filepath.Join(w.top, ".git")
	config := fmt.Sprintf("[remote \"origin\"]\n\turl = %q\n\tfetch = +refs/heads/*:refs/remotes/origin/*\n", withoutPassword(m.url))
	if err := errors.Join(
		initialize(gitDir, commit, config),
		os.WriteFile(filepath.Join(gitDir, "objects", "info", "alternates"), []byte(filepath.Join(m.git.dir, "objects")+"\n"), 0o600),
	); err != nil {
		return err
	}
	inside := newGit(w.top, m.git.env).with(m.git.config...)
	if _, err := inside.run(ctx, "read-tree", "-u", "--reset", "HEAD"); err != nil {
		return err
	}
	if exists(w.top, ".gitmodules") {
		if m.useToken.Load() {
			inside = inside.with(tokenConfig(m.url)...)
		}
		if _, err := inside.run(ctx, "submodule", "update", "--quiet", "--init", "--recursive"); err != nil {
			return err
		}
	}
	return os.MkdirAll(w.Dir, 0o700) // Git has no empty folders
}

// Remove deletes the worktree, unless a command left Terraform state in it: that may be the only
// record of what was made. It gives the state file that it kept, or "".
func (w *Worktree) Remove() (kept string) {
	_ = filepath.WalkDir(w.top, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == ".git" || entry.Name() == ".terraform") && entry.IsDir() {
			return filepath.SkipDir // .terraform/terraform.tfstate only describes a remote backend
		}
		// File times are coarser than the clock, so a committed state file may be kept too.
		if info, err := os.Lstat(file); err == nil && strings.HasSuffix(file, ".tfstate") && info.ModTime().After(w.written.Add(-time.Second)) {
			kept = file
			return filepath.SkipAll
		}
		return nil
	})
	if kept == "" {
		w.Discard()
	} else {
		_ = os.RemoveAll(filepath.Join(w.top, ".git"))
	}
	return kept
}

// Discard deletes a worktree in which nothing ran.
func (w *Worktree) Discard() { _ = os.RemoveAll(w.top) }
