package repository

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"strings"
	"time"

	"argosy.example/argosy/internal/infra/spec"
	"argosy.example/argosy/internal/lib/loop"
)

const pushAttempts = 6

// Pull fetches the tracked branch and gives its newest commit.
func (m *Mirror) Pull(ctx context.Context) (string, error) {
	m.tracked.Lock()
	defer m.tracked.Unlock()
	return m.pull(ctx)
}

func (m *Mirror) pull(ctx context.Context) (string, error) {
	tip, err := m.Fetch(ctx, m.Branch)
	if err != nil {
		return "", err
	} else if tip == "" {
		return "", fmt.Errorf("%s has no branch %s; push it, or name another with --branch", withoutPassword(m.url), m.Branch)
	}
	m.tip = tip
	return tip, nil
}

// Latest gives a file as the remote's tracked branch has it now, or nil if it has none.
func (m *Mirror) Latest(ctx context.Context, file string) ([]byte, error) {
	tip, err := m.Pull(ctx)
	if err != nil {
		return nil, err
	}
	out, err := m.git.pipe(ctx, []byte(tip+":"+m.Prefix+file+"\n"), "cat-file", "--batch=%(objecttype)", "--follow-symlinks")
	if data, found := bytes.CutPrefix(out, []byte("blob\n")); found {
		return bytes.TrimSuffix(data, []byte("\n")), nil
	}
	return nil, err
}

// Edit commits and pushes a change to one file of the tracked branch, and gives the commit, or ""
// if there was nothing to change. Edit's result of nil removes the file. When the push is rejected,
// the change is made afresh on the newer commit, so it never conflicts. A missing file is given as nil.
func (m *Mirror) Edit(ctx context.Context, file, message string, edit func([]byte) ([]byte, error)) (string, error) {
	m.tracked.Lock()
	defer m.tracked.Unlock()
	for attempt := 1; ; attempt++ {
		change, err := m.changeAtTip(ctx, m.Prefix+file, edit)
		if err != nil || change == nil {
			return "", err
		}
		commit, err := m.Commit(ctx, m.tip, message, *change)
		if err != nil {
			return "", err
		}
		if err = m.Push(ctx, m.Branch, m.tip, commit); err == nil {
			m.tip = commit
			return commit, nil
		} else if attempt == pushAttempts {
			return "", fmt.Errorf("cannot push %s to %s: %w", file, m.Branch, err)
		}
		if !loop.Sleep(ctx, loop.Delay(200*time.Millisecond, time.Second, attempt)) {
			return "", context.Cause(ctx)
		}
		if _, err := m.pull(ctx); err != nil {
			return "", err
		}
	}
}

func (m *Mirror) changeAtTip(ctx context.Context, file string, edit func([]byte) ([]byte, error)) (*Change, error) {
	listing, err := m.git.run(ctx, "ls-tree", m.tip, "--", ":(literal)"+file)
	if err != nil {
		return nil, err
	}
	change := &Change{Path: file}
	change.Mode, _, _ = strings.Cut(listing, " ")
	var old []byte
	if change.Mode == "120000" {
		return nil, fmt.Errorf("%s is a symbolic link, which Argosy does not edit; replace it with the file itself", file)
	} else if listing != "" {
		if old, err = m.Read(ctx, m.tip, file); err != nil {
			return nil, err
		}
	}
	change.Content, err = edit(old)
	if err != nil || bytes.Equal(change.Content, old) {
		return nil, err
	}
	return change, nil
}

// Versions gives what a file held in the tracked branch's history, the newest first.
func (m *Mirror) Versions(ctx context.Context, tip, file string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		commits, _ := m.git.run(ctx, "rev-list", "--max-count=200", tip, "--", ":(literal)"+m.Prefix+file)
		for commit := range strings.FieldsSeq(commits) {
			// The commit that removed the file has no version of it.
			if data, err := m.Read(ctx, commit, m.Prefix+file); err == nil && !yield(data) {
				return
			}
		}
	}
}

// Unpublished describes the checkout's changes to the reconciler's files that tip lacks, or is "".
func (m *Mirror) Unpublished(ctx context.Context, tip string) (string, error) {
	c := m.checkout
	if c == nil {
		return "", nil
	}
	files, err := c.uncommitted(ctx)
	if err != nil || len(files) > 0 {
		return "uncommitted changes to " + strings.Join(files, ", "), err
	}
	if c.head == tip {
		return "", nil
	}
	if _, err := m.git.run(ctx, "merge-base", "--is-ancestor", c.head, tip); err == nil {
		return "", nil
	}
	// The checkout has commits of its own, which matter only if they touch those files.
	published := "refs/remotes/" + c.remote + "/" + m.Branch
	if _, err := c.run(ctx, "cat-file", "-e", tip); err == nil {
		published = tip
	}
	touching, err := c.run(ctx, append([]string{"rev-list", "--max-count=1", published + "..HEAD", "--"}, spec.Paths...)...)
	if err != nil || touching != "" {
		return "commits that are not pushed to " + m.Branch, nil //nolint:nilerr // what cannot be shown to be pushed counts as not
	}
	return "", nil
}

// UpdateCheckout fast-forwards the user's checkout, if it is on the tracked branch.
func (m *Mirror) UpdateCheckout(ctx context.Context) error {
	m.tracked.Lock()
	defer m.tracked.Unlock()
	c := m.checkout
	if c == nil || c.url == "" || c.upstream != m.Branch || m.tip == "" || c.head == m.tip {
		return nil
	}
	if err := c.advance(ctx, m, m.tip); err != nil {
		return err
	}
	_, err := c.run(ctx, "update-ref", "refs/remotes/"+c.remote+"/"+m.Branch, m.tip)
	return err
}

func (c *checkout) advance(ctx context.Context, m *Mirror, commit string) error {
	if _, err := m.git.run(ctx, "update-ref", "refs/heads/offered", commit); err != nil {
		return err
	}
	quiet := c.with([2]string{"maintenance.auto", "false"}, [2]string{"gc.auto", "0"})
	quiet.detach = true // a kill must not leave the user's index locked
	if _, err := quiet.run(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", m.git.dir, "refs/heads/offered"); err != nil {
		return err
	}
	_, err := quiet.run(ctx, "merge", "--quiet", "--ff-only", commit)
	return err
}
