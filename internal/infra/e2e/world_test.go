package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"argosy.example/argosy/internal/cli"
	"argosy.example/argosy/internal/infra/reconcile"
)

// The test binary stands in for argosy, so that a run is a process that can be killed.
func TestMain(m *testing.M) {
	if os.Getenv("BE_ARGOSY") != "" {
		os.Exit(cli.Main())
	}
	os.Exit(m.Run())
}

type files map[string]string

// world is a remote, a user's clone of it, and a folder ($W) in which commands keep their clusters and log.
type world struct {
	*testing.T
	dir, remote, clone string
	env                []string
}

func newWorld(t *testing.T, initial files) *world {
	t.Parallel()
	dir := t.TempDir()
	w := &world{T: t, dir: dir, remote: dir + "/remote.git", clone: dir + "/clone"}
	w.env = []string{
		"BE_ARGOSY=1", "W=" + dir, "HOME=" + dir, "TMPDIR=" + dir + "/tmp", "PATH=" + dir + "/bin:" + os.Getenv("PATH"),
		"GORACE=atexit_sleep_ms=0", "GIT_CONFIG_NOSYSTEM=1", "AWS_EC2_METADATA_DISABLED=true",
	}
	w.write(dir, files{"tmp/.keep": "", "log": "", ".gitconfig": "[user]\nname=Tester\nemail=tester@example.com\n[init]\ndefaultBranch=main\n[core]\nfsync=none\n[receive]\nautogc=false\n[maintenance]\nauto=false\n"})
	w.sh(dir, "git init -q --bare --template= remote.git && git clone -q --template= remote.git clone")
	w.write(w.clone, initial)
	w.sh(w.clone, "git add -A && git commit -qm Start && git push -q origin HEAD")
	return w
}

func (w *world) sh(dir, script string) string {
	w.Helper()
	cmd := exec.CommandContext(w.Context(), "sh", "-c", script)
	cmd.Dir, cmd.Env = dir, w.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// write makes executable files, and removes those given as "-".
func (w *world) write(dir string, changes files) {
	w.Helper()
	for name, content := range changes {
		path := filepath.Join(dir, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		if content == "-" {
			_ = os.Remove(path)
			continue
		}
		// Written by another process: one forked by a parallel test could otherwise hold it open ("text file busy").
		cmd := exec.CommandContext(w.Context(), "sh", "-c", `cat >"$0" && chmod 700 "$0"`, path)
		cmd.Stdin = strings.NewReader(content)
		if err := cmd.Run(); err != nil {
			w.Fatal(err)
		}
	}
}

func (w *world) push(changes files) {
	w.Helper()
	w.sh(w.clone, "git pull -q --rebase")
	w.write(w.clone, changes)
	w.sh(w.clone, "git add -A && git commit -qm Change && git push -q")
}

// published gives a file of the remote's main, or "".
func (w *world) published(file string) string {
	return w.sh(w.remote, "git show main:"+file+" 2>/dev/null || true")
}

func (w *world) exists(name string) bool {
	_, err := os.Stat(filepath.Join(w.dir, name))
	return err == nil
}

// wantLog checks what the commands have logged since the last check.
func (w *world) wantLog(want string) {
	w.Helper()
	if got := w.sh(w.dir, "xargs <log; : >log"); got != want {
		w.Fatalf("the commands that ran:\n got %q\nwant %q", got, want)
	}
}

func (w *world) await(name string) {
	w.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !w.exists(name); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("%s never appeared", name)
		}
	}
}

type process struct {
	*testing.T
	cmd            *exec.Cmd
	stdout, stderr bytes.Buffer
}

func (w *world) start(dir string, args ...string) *process {
	w.Helper()
	ctx, cancel := context.WithTimeout(w.Context(), 5*time.Minute)
	w.Cleanup(cancel)
	self, _ := os.Executable()
	p := &process{T: w.T, cmd: exec.CommandContext(ctx, self, args...)}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = dir, w.env, &p.stdout, &p.stderr
	if err := p.cmd.Start(); err != nil {
		w.Fatal(err)
	}
	return p
}

// argosy runs a command in the clone, and checks its exit status.
func (w *world) argosy(status int, args ...string) *process {
	w.Helper()
	return w.start(w.clone, args...).exits(status)
}

func (p *process) exits(status int) *process {
	p.Helper()
	if _ = p.cmd.Wait(); p.cmd.ProcessState.ExitCode() != status {
		p.Fatalf("%v exited %d, want %d\n%s", p.cmd.Args[1:], p.cmd.ProcessState.ExitCode(), status, p.output())
	}
	return p
}

func (p *process) output() string { return p.stdout.String() + p.stderr.String() }

func (p *process) says(parts ...string) *process {
	p.Helper()
	wantIn(p.T, p.output(), parts...)
	return p
}

func (p *process) hides(parts ...string) *process {
	p.Helper()
	for _, part := range parts {
		if strings.Contains(p.output(), part) {
			p.Fatalf("the output holds %q:\n%s", part, p.output())
		}
	}
	return p
}

// results checks -o json, given as "name action status" for each cluster.
func (p *process) results(want ...string) *process {
	p.Helper()
	var list struct{ Items []reconcile.Result }
	if err := json.Unmarshal(p.stdout.Bytes(), &list); err != nil {
		p.Fatalf("%v\n%s", err, p.output())
	}
	var got []string
	for _, r := range list.Items {
		got = append(got, r.Name+" "+string(r.Action)+" "+r.Status)
	}
	if strings.Join(got, ", ") != strings.Join(want, ", ") {
		p.Fatalf("results %q, want %q\n%s", got, want, p.output())
	}
	return p
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("no %q in:\n%s", part, text)
		}
	}
}

// cluster is a definition whose cluster is the file $W/NAME. Each extra line goes under spec.
func cluster(name string, extra ...string) string {
	return `# kept comment
apiVersion: v1
kind: Cluster
metadata: {name: ` + name + `}
spec:
  provider: command
  commands:
    exists: test -e $W/$HYVE_CLUSTER_NAME && echo true || echo false
    create: test ! -e $W/fail-create-$HYVE_CLUSTER_NAME && touch $W/$HYVE_CLUSTER_NAME && echo create $HYVE_VPC_ID >>$W/log
    update: echo update >>$W/log
    delete: rm $W/$HYVE_CLUSTER_NAME && echo delete >>$W/log
    kubeconfig: |
      cat <<END
      {current-context: other, contexts: [{name: other, context: {cluster: c, user: u}}],
       clusters: [{name: c, cluster: {server: "${API:-https://127.0.0.1:1}", insecure-skip-tls-verify: true}}], users: [{name: u, user: {token: admin-token-1}}]}
      END
  ` + strings.Join(extra, "\n  ") + "\n"
}

// jobs is a workflow whose jobs each log their name and run their script, and fail while $W/fail-NAME exists.
func jobs(namesAndScripts ...string) string {
	text := "apiVersion: v1\nkind: Workflow\nmetadata: {name: w}\nspec:\n  jobs:\n"
	for _, job := range namesAndScripts {
		name, script, _ := strings.Cut(job, ": ")
		text += "    - name: " + name + "\n      steps:\n        - script: |\n            set -e; echo " + name + " >>$W/log; test ! -e $W/fail-" + name + "; " + script + "\n"
	}
	return text
}
