package repository

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"argosy.example/argosy/internal/infra/shell"
)

// gitTimeout bounds any one Git command, a first fetch included.
const gitTimeout = 10 * time.Minute

// git runs the git program in one directory.
type git struct {
	dir    string
	env    shell.Env
	config [][2]string // passed in the environment, so that credentials reach no file or argument
	detach bool
}

func newGit(dir string, env shell.Env) git {
	env = env.With(shell.Env{"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0"})
	// Set when Argosy runs inside a Git hook; they would point every command at that repository.
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_COMMON_DIR"} {
		delete(env, name)
	}
	return git{dir: dir, env: env}
}

func (g git) with(config ...[2]string) git {
	g.config = append(g.config[:len(g.config):len(g.config)], config...)
	return g
}

// run gives a command's output without the spaces around it.
func (g git) run(ctx context.Context, args ...string) (string, error) {
	out, err := g.pipe(ctx, nil, args...)
	return strings.TrimSpace(string(out)), err
}

func (g git) pipe(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	ctx, cancel := shell.WithTimeout(ctx, gitTimeout)
	defer cancel()
	env := g.env.With()
	count, _ := strconv.Atoi(env["GIT_CONFIG_COUNT"])
	for _, setting := range g.config {
		env[fmt.Sprint("GIT_CONFIG_KEY_", count)], env[fmt.Sprint("GIT_CONFIG_VALUE_", count)] = setting[0], setting[1]
		count++
	}
	env["GIT_CONFIG_COUNT"] = strconv.Itoa(count)
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = g.dir, env.List(), &stdout, &stderr, time.Second
	if input != nil {
		cmd.Stdin = bytes.NewReader(input)
	}
	if g.detach {
		shell.Detach(cmd)
	}
	// A credential cache or an SSH master may keep the pipes open after Git has succeeded.
	if err := cmd.Run(); err != nil && (cmd.ProcessState == nil || !cmd.ProcessState.Success()) {
		if ctx.Err() != nil {
			return nil, fmt.Errorf("git %s: %w", args[0], context.Cause(ctx))
		}
		return nil, fmt.Errorf("git %s: %s", args[0], cmp.Or(strings.Join(strings.Fields(stderr.String()), " "), err.Error()))
	}
	return stdout.Bytes(), nil
}

// tokenConfig makes Git answer the remote's host, and no other, with HYVE_GIT_TOKEN.
func tokenConfig(remote string) [][2]string {
	u, err := url.Parse(remote)
	if err != nil {
		return nil
	}
	loopback := u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
	if u.Scheme != "https" && (u.Scheme != "http" || !loopback) {
		return nil
	}
	key := "credential." + u.Scheme + "://" + u.Host + ".helper"
	return [][2]string{{key, ""}, {key, `!f() { printf 'username=x-access-token\npassword=%s\n' "$HYVE_GIT_TOKEN"; }; f`}}
}

// isPath tells a directory from a URL or an scp-like address, as Git does.
func isPath(remote string) bool {
	before, _, hasColon := strings.Cut(remote, ":")
	return filepath.IsAbs(remote) || !hasColon || strings.Contains(before, "/")
}

// withoutPassword is a remote's address as it may be shown.
func withoutPassword(remote string) string {
	if u, err := url.Parse(remote); err == nil && u.User != nil && strings.HasPrefix(u.Scheme, "http") {
		u.User = nil
		return u.String()
	}
	return remote
}
