package repository

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Worktree is a temporary checkout of one commit. It has a Git directory of its own, so that
// what a hook does with Git touches no other.
type Worktree struct {
	Dir string // the infrastructure's folder

	top       string
	committed map[string]string // the state files that came from Git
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
	w.committed = w.stateFiles()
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

// stateFiles gives a digest of each Terraform state file.
func (w *Worktree) stateFiles() map[string]string {
	digests := map[string]string{}
	_ = filepath.WalkDir(w.top, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == ".git" || entry.Name() == ".terraform") && entry.IsDir() {
			return filepath.SkipDir // .terraform/terraform.tfstate only describes a remote backend
		}
		if strings.HasSuffix(file, ".tfstate") {
			data, _ := os.ReadFile(file) // one that cannot be read still counts
			digests[file] = fmt.Sprintf("%x", sha256.Sum256(data))
		}
		return nil
	})
	return digests
}

// Remove deletes the worktree, unless a command left Terraform state in it: that may be the only
// record of what was made. It gives the state file that it kept, or "".
func (w *Worktree) Remove() (kept string) {
	for file, digest := range w.stateFiles() {
		if digest != w.committed[file] {
			_ = os.RemoveAll(filepath.Join(w.top, ".git"))
			return file
		}
	}
	w.Discard()
	return ""
}

// Discard deletes a worktree in which nothing ran.
func (w *Worktree) Discard() { _ = os.RemoveAll(w.top) }
