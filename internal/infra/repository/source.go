// Package repository finds an infrastructure repository, and reads and writes it through a
// private mirror, so that nothing but named files is ever committed.
package repository

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"argosy.example/argosy/internal/infra/shell"
	"argosy.example/argosy/internal/infra/spec"
	"argosy.example/argosy/internal/lib/text"
)

// Source is where a repository is: in a directory, or else at a URL.
type Source struct {
	Name string // HYVE_REPOSITORY
	Dir  string
	URL  string
}

// Locate finds the repository by dir (--path), else HYVE_REPO, else the working directory.
// It only reads home, which may be read-only.
func Locate(dir, home string, env shell.Env) (Source, error) {
	wanted := strings.TrimSpace(env["HYVE_REPO"])
	if dir != "" || wanted == "" {
		return directory(cmp.Or(dir, "."), "")
	}
	file := filepath.Join(cmp.Or(home, env["HYVE_HOME"], filepath.Join(env["HOME"], ".hyve")), "repositories.yaml")
	registered, err := readRegistry(file)
	if err != nil && isPath(wanted) { // a URL needs no home, not even a readable one
		return Source{}, err
	}
	names := slices.Sorted(maps.Keys(registered))
	name, address := "", wanted
	if exact, ok := registered[wanted]; ok {
		name, address = wanted, strings.TrimSpace(exact)
	} else if i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, wanted) }); i >= 0 {
		name, address = names[i], strings.TrimSpace(registered[names[i]])
	}
	if !isPath(address) && !strings.HasPrefix(address, "-") {
		return Source{Name: cmp.Or(name, nameOf(address)), URL: address}, nil
	}
	if _, err := os.Stat(address); err != nil && name == "" {
		return Source{}, fmt.Errorf("HYVE_REPO is %q, which is not a Git URL, a directory or a name in %s; %s", wanted, file, spec.Suggest(wanted, names))
	} else if err != nil {
		return Source{}, fmt.Errorf("%s gives %q for %s, which is neither a Git URL nor a directory", file, address, name)
	}
	return directory(address, name)
}

func readRegistry(file string) (map[string]string, error) {
	data, err := text.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var registered map[string]string
	if yaml.Unmarshal(data, &registered) != nil { // its error could quote a URL's password
		return nil, fmt.Errorf(`cannot read %s; write one "NAME: GIT-URL" on each line`, file)
	}
	return registered, nil
}

func directory(dir, name string) (Source, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Source{}, err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return Source{}, fmt.Errorf("%s is not a directory; give --path the folder that holds clusters/", dir)
	}
	name = cmp.Or(name, nameOf(filepath.ToSlash(dir)))
	if exists(dir, "HEAD") && exists(dir, "objects") && exists(dir, "refs") {
		return Source{Name: name, URL: dir}, nil // a bare repository
	}
	return Source{Name: name, Dir: dir}, nil
}

func exists(parts ...string) bool {
	_, err := os.Stat(filepath.Join(parts...))
	return err == nil
}

func nameOf(address string) string {
	return strings.TrimSuffix(path.Base(withoutPassword(address)), ".git")
}

// ErrNotGit is Open's error for a directory outside any Git repository, or in one with no commit.
var ErrNotGit = errors.New("not a Git repository with a commit")

// checkout is the user's own clone. Argosy reads it and fast-forwards it, and commits nothing in it.
type checkout struct {
	git
	top, prefix, head string
	branch            string // "" when HEAD is detached
	upstream          string // that branch's name at the remote
	remote, url       string // both "" when there is no remote
	transport         [][2]string
}

func inspect(ctx context.Context, dir string, env shell.Env) (*checkout, error) {
	c := &checkout{git: newGit(dir, env)}
	out, err := c.run(ctx, "rev-parse", "--show-toplevel", "--show-prefix", "HEAD", "--symbolic-full-name", "HEAD")
	if err != nil && (strings.Contains(err.Error(), "not a git repository") || strings.Contains(err.Error(), "unknown revision")) {
		return nil, fmt.Errorf("%s is %w; progress is recorded in Git, so commit the files and push them", dir, ErrNotGit)
	} else if err != nil {
		return nil, err
	}
	lines := strings.Split(out, "\n")
	if len(lines) != 4 {
		return nil, fmt.Errorf("cannot tell which Git repository %s is in", dir)
	}
	c.top, c.prefix, c.head = lines[0], lines[1], lines[2]
	if branch, ok := strings.CutPrefix(lines[3], "refs/heads/"); ok {
		c.branch = branch
	}
	return c, c.readConfig(ctx)
}

func (c *checkout) readConfig(ctx context.Context) error {
	out, err := c.run(ctx, "config", "--list", "--local", "--includes", "-z")
	if err != nil {
		return err
	}
	values := map[string]string{}
	var remotes []string
	for setting := range strings.SplitSeq(out, "\x00") {
		key, value, hasValue := strings.Cut(setting, "\n")
		if !hasValue {
			value = "true"
		}
		section, rest, _ := strings.Cut(key, ".")
		if name, isURL := strings.CutSuffix(rest, ".url"); section == "remote" && isURL && values[key] == "" {
			remotes, values[key] = append(remotes, name), value
		} else if section != "remote" {
			values[key] = value
		}
		// A pipeline's checkout keeps its credentials here.
		if slices.Contains([]string{"http", "credential", "url", "ssh", "protocol"}, section) || key == "core.sshcommand" || key == "core.askpass" {
			c.transport = append(c.transport, [2]string{key, value})
		}
	}
	c.upstream = c.branch
	for _, name := range append([]string{values["branch."+c.branch+".remote"], "origin"}, remotes...) {
		c.url = values["remote."+name+".url"]
		if c.url != "" {
			c.remote = name
			break
		}
	}
	if merge := values["branch."+c.branch+".merge"]; merge != "" && values["branch."+c.branch+".remote"] == c.remote {
		c.upstream = strings.TrimPrefix(merge, "refs/heads/")
	}
	if c.url != "" && isPath(c.url) && !filepath.IsAbs(c.url) {
		c.url = filepath.Join(c.top, c.url)
	}
	return nil
}

// uncommitted lists the files that the reconciler reads and that differ from HEAD.
func (c *checkout) uncommitted(ctx context.Context) ([]string, error) {
	out, err := c.pipe(ctx, nil, append([]string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--"}, spec.Paths...)...)
	var files []string
	for entry := range strings.SplitSeq(string(out), "\x00") {
		if len(entry) > 3 && spec.IsYAML(entry) {
			files = append(files, entry[3:])
		}
	}
	return files, err
}
