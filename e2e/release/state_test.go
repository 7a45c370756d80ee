package release

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// halfwayFiles define a cluster whose every step leaves a line in the file $WORLD/steps.
var halfwayFiles = map[string]string{
	"clusters/edge.yaml": `apiVersion: v1
kind: Cluster
metadata: {name: edge}
spec:
  provider: command
  commands:
    exists: if [ -e "$WORLD/edge" ]; then echo true; else echo false; fi
    create: |
      if [ -n "$DIE" ]; then touch "$WORLD/dying"; while [ -e "$WORLD/dying" ]; do sleep 1; done; exit 1; fi
      echo "create in $HYVE_NETWORK" >> "$WORLD/steps"; touch "$WORLD/edge"
    kubeconfig: |
      echo '{"clusters": [{"name": "c", "cluster": {"server": "https://127.0.0.1:0"}}], "current-context": "c",
        "users": [{"name": "c", "user": {"token": "t"}}], "contexts": [{"name": "c", "context": {"cluster": "c", "user": "c"}}]}'
    delete: rm "$WORLD/edge"
  workflows: {beforeCreate: [network], onCreate: [install]}
`,
	"workflows/network.yaml": `apiVersion: v1
kind: Workflow
metadata: {name: network}
spec:
  jobs:
    - name: network
      steps:
        - name: make
          command: echo network >> "$WORLD/steps"; echo HYVE_NETWORK=net-17
`,
	"workflows/install.yaml": `apiVersion: v1
kind: Workflow
metadata: {name: install}
spec:
  jobs:
    - name: install
      steps:
        - name: install
          command: echo "install in $HYVE_NETWORK" >> "$WORLD/steps"
`,
}

func newRemote(t *testing.T) string {
	remote := t.TempDir()
	run(t, "git", "init", "--bare", "--initial-branch=main", remote)
	return remote
}

func reconcile(t *testing.T, remote, world string) *exec.Cmd {
	clone := t.TempDir()
	run(t, "git", "clone", remote, clone)
	cmd := command(t, argosy, "reconcile", "--path", clone, "--lock-ttl", "3s", "--lock-wait", "1m")
	cmd.Env = append(cmd.Env, "WORLD="+world)
	return cmd
}

// recordHalfway kills a reconciler that holds the lock, has run beforeCreate and has started to create.
func recordHalfway(t *testing.T, dir string) {
	remote, work, world := newRemote(t), t.TempDir(), t.TempDir()
	for path, content := range halfwayFiles {
		write(filepath.Join(work, path), []byte(content))
	}
	run(t, "git", "-C", work, "init", "--initial-branch=main")
	run(t, "git", "-C", work, "add", ".")
	run(t, "git", "-C", work, "commit", "-m", "Add a cluster")
	run(t, "git", "-C", work, "push", remote, "main")
	cmd := reconcile(t, remote, world)
	cmd.Env = append(cmd.Env, "DIE=1")
	cmd.WaitDelay = time.Second
	check(cmd.Start())
	eventually(t, "the creation to start", func() bool {
		_, err := os.Stat(filepath.Join(world, "dying"))
		return err == nil
	})
	check(cmd.Process.Kill())
	_ = cmd.Wait() // it was killed
	write(filepath.Join(dir, "halfway.git"), []byte(run(t, "git", "-C", remote, "fast-export", "--all")))
}

func TestHalfwayCreationIsResumed(t *testing.T) {
	t.Parallel()
	eachRelease(t, func(t *testing.T, dir string) {
		for _, c := range []struct {
			name   string
			exists bool
			steps  string
		}{
			{"the cluster was not made", false, "create in net-17\ninstall in net-17\n"},
			{"the cluster was made", true, "install in net-17\n"},
		} {
			t.Run(c.name, func(t *testing.T) {
				t.Parallel()
				remote, world := newRemote(t), t.TempDir()
				load := command(t, "git", "-C", remote, "fast-import")
				load.Stdin = bytes.NewReader(must(os.ReadFile(filepath.Join(dir, "halfway.git"))))
				output(t, load)
				write(filepath.Join(world, "steps"), nil)
				if c.exists {
					write(filepath.Join(world, "edge"), nil)
				}
				for range 2 { // the second run has nothing left to do
					printed := output(t, reconcile(t, remote, world))
					if steps := string(must(os.ReadFile(filepath.Join(world, "steps")))); steps != c.steps {
						t.Fatalf("it ran %q, want %q\n%s", steps, c.steps, printed)
					}
				}
			})
		}
	})
}
