package repository

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"argosy.example/argosy/internal/infra/secret"
	"argosy.example/argosy/internal/infra/shell"
)

// StateBranch holds the reconciler's lock and progress.
const StateBranch = "argosy-state"

// Mirror is a temporary bare copy of a repository. It is safe for concurrent use.
type Mirror struct {
	Branch string // the tracked branch
	Prefix string // the infrastructure's folder in the repository: "" or "dir/"

	git      git
	url      string
	checkout *checkout // nil for a URL
	useToken atomic.Bool
	fetching sync.Mutex

	tracked sync.Mutex // one commit at a time, and guards tip
	tip     string
}

// Open prepares a mirror that tracks branch, or else the checkout's, or else the remote's default.
// It fetches nothing yet.
func Open(ctx context.Context, source Source, branch string, env shell.Env, secrets *secret.Masker) (*Mirror, error) {
	m := &Mirror{Branch: branch, url: source.URL}
	var transport [][2]string
	if source.Dir != "" {
		c, err := inspect(ctx, source.Dir, env)
		if err != nil {
			return nil, err
		}
		m.checkout, m.Prefix, m.url, m.Branch, transport = c, c.prefix, cmp.Or(c.url, c.top), cmp.Or(branch, c.upstream), c.transport
	}
	secrets.AddURL(m.url)
	dir, err := os.MkdirTemp("", "argosy-mirror-")
	if err != nil {
		return nil, fmt.Errorf("%w; set TMPDIR to a writable directory", err)
	}
	m.git = newGit(dir, env).with(transport...).with([2]string{"remote.origin.url", m.url}, [2]string{"fastimport.unpackLimit", "0"},
		[2]string{"gc.auto", "0"}, [2]string{"maintenance.auto", "false"}, [2]string{"core.fsync", "none"})
	m.git.env["GIT_DIR"] = "."
	// Killed with Argosy, the receiving side of a local push would leave the branch locked.
	m.git.detach = isPath(m.url) || strings.HasPrefix(m.url, "file:")
	m.useToken.Store(env["HYVE_GIT_TOKEN"] != "")
	err = initialize(dir, "ref: refs/heads/unused", "[core]\n\tbare = true\n")
	if err == nil && m.Branch == "" {
		m.Branch, err = m.defaultBranch(ctx)
	}
	if err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// initialize is "git init" without the process.
func initialize(gitDir, head, config string) error {
	return errors.Join(
		os.MkdirAll(filepath.Join(gitDir, "objects", "info"), 0o700),
		os.MkdirAll(filepath.Join(gitDir, "refs"), 0o700),
		os.WriteFile(filepath.Join(gitDir, "HEAD"), []byte(head+"\n"), 0o600),
		os.WriteFile(filepath.Join(gitDir, "config"), []byte(config), 0o600),
	)
}

// Close removes the mirror.
func (m *Mirror) Close() { _ = os.RemoveAll(m.git.dir) }

// remote runs a command that talks to the remote: with HYVE_GIT_TOKEN, and if that is refused,
// with Git's own credentials.
func (m *Mirror) remote(ctx context.Context, args ...string) (string, error) {
	if m.useToken.Load() {
		out, err := m.git.with(tokenConfig(m.url)...).run(ctx, args...)
		if err == nil || !strings.Contains(err.Error(), "Authentication failed") && !strings.Contains(err.Error(), "error: 403") {
			return out, err
		}
		if out, ownErr := m.git.run(ctx, args...); ownErr == nil {
			m.useToken.Store(false)
			return out, nil
		}
		return "", fmt.Errorf("%w; check HYVE_GIT_TOKEN", err)
	}
	return m.git.run(ctx, args...)
}

func (m *Mirror) defaultBranch(ctx context.Context) (string, error) {
	out, err := m.remote(ctx, "ls-remote", "--symref", "origin", "HEAD", "refs/heads/*")
	if err != nil {
		return "", fmt.Errorf("cannot reach %s: %w", withoutPassword(m.url), err)
	}
	if rest, ok := strings.CutPrefix(out, "ref: refs/heads/"); ok {
		return strings.Fields(rest)[0], nil
	}
	// A bare repository's HEAD often names a branch that was never pushed.
	branches := slices.DeleteFunc(strings.Fields(out), func(field string) bool {
		return !strings.HasPrefix(field, "refs/heads/") || field == "refs/heads/"+StateBranch
	})
	if len(branches) == 1 {
		return strings.TrimPrefix(branches[0], "refs/heads/"), nil
	}
	return "", fmt.Errorf("%s has no default branch; name one with --branch", withoutPassword(m.url))
}

// Fetch gives the remote's commit of a branch, or "" if the remote says that it has no such branch.
func (m *Mirror) Fetch(ctx context.Context, branch string, flags ...string) (string, error) {
	m.fetching.Lock()
	defer m.fetching.Unlock()
	local := "refs/remotes/origin/" + branch
	_, err := m.remote(ctx, slices.Concat([]string{"fetch", "--quiet", "--no-tags", "--update-shallow"}, flags, []string{"origin", "+refs/heads/" + branch + ":" + local})...)
	if err != nil && strings.Contains(err.Error(), "couldn't find remote ref") {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("cannot fetch from %s: %w", withoutPassword(m.url), err)
	}
	return m.git.run(ctx, "rev-parse", "--verify", local)
}

// Read gives a file of a commit. The path is from the top of the Git repository.
func (m *Mirror) Read(ctx context.Context, commit, file string) ([]byte, error) {
	return m.git.pipe(ctx, nil, "cat-file", "blob", commit+":"+file)
}

// Change is one file of a commit. Nil content removes it.
type Change struct {
	Path    string
	Mode    string // "" for an ordinary file
	Content []byte
}

// Commit makes a commit that differs from parent ("" for none) by one file. It moves no branch.
func (m *Mirror) Commit(ctx context.Context, parent, message string, change Change) (string, error) {
	clean := strings.NewReplacer("<", "", ">", "", "\n", "").Replace
	identity := fmt.Sprintf("%s <%s> %d +0000", clean(cmp.Or(m.git.env["GIT_COMMITTER_NAME"], "Argosy")),
		clean(cmp.Or(m.git.env["GIT_COMMITTER_EMAIL"], "argosy@localhost")), time.Now().Unix())
	var stream bytes.Buffer
	fmt.Fprintf(&stream, "commit refs/scratch\nmark :1\ncommitter %s\ndata %d\n%s\n\n", identity, len(message)+1, message)
	if parent != "" {
		fmt.Fprintf(&stream, "from %s\n", parent)
	}
	quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(change.Path) + `"`
	if change.Content == nil {
		fmt.Fprintf(&stream, "D %s\n", quoted)
	} else {
		fmt.Fprintf(&stream, "M %s inline %s\ndata %d\n%s\n", cmp.Or(change.Mode, "100644"), quoted, len(change.Content), change.Content)
	}
	// Resetting the scratch branch keeps it from being written, so commits can be made side by side.
	stream.WriteString("\nget-mark :1\nreset refs/scratch\n")
	out, err := m.git.pipe(ctx, stream.Bytes(), "fast-import", "--quiet")
	return strings.TrimSpace(string(out)), err
}

// Push moves a branch to commit only if it is still at expected ("" for absent).
func (m *Mirror) Push(ctx context.Context, branch, expected, commit string) error {
	if c := m.checkout; c != nil && c.url == "" && branch == c.branch {
		return c.advance(ctx, m, commit) // with no remote, the checkout's own branch is the tracked one
	}
	ref := "refs/heads/" + branch
	_, err := m.remote(ctx, "push", "--quiet", "--no-verify", "--force-with-lease="+ref+":"+expected, "origin", commit+":"+ref)
	return err
}
