package e2e

import (
	"fmt"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

// tick kills the reconciler at the point whose number is in $W/kill-at, before what follows can happen.
const tick = `#!/bin/sh
n=$(($(cat $W/ticks) + 1)); echo $n >$W/ticks
test $n = "$(cat $W/kill-at)" || exit 0
until test -s $W/pid; do sleep 0.01; done
kill -KILL "$(cat $W/pid)"; exit 1
`

// TestKilledAtEveryStep kills a run before and after each command and each push, of a creation and
// of a deletion. Each time, one run from a fresh clone must finish the job.
func TestKilledAtEveryStep(t *testing.T) {
	t.Parallel()
	const lanes, enough = 2, 40
	step := func(name, script string) string { return name + ": tick; " + script + "; tick" }
	definition := strings.NewReplacer("create: test", "create: tick && test", "$HYVE_VPC_ID >>$W/log", "$HYVE_VPC_ID >>$W/log; tick",
		"delete: rm", "delete: tick && rm", "delete >>$W/log", "delete >>$W/log; tick").Replace(cluster("dev", allHooks, "dynamicFields: [awsVpcId]"))
	for lane := range lanes {
		t.Run(fmt.Sprint("lane", lane), func(t *testing.T) {
			w := newWorld(t, files{
				"workflows/before.yaml":   jobs(step("network", "echo HYVE_VPC_ID=vpc-1")),
				"workflows/created.yaml":  jobs(step("install", "test -s $KUBECONFIG"), step("enrol", "true")),
				"workflows/deleting.yaml": jobs(step("backup", "test -e $W/dev")),
				"workflows/after.yaml":    jobs(step("teardown", "test ! -e $W/dev")),
			})
			w.write(w.dir, files{"bin/tick": tick, "remote.git/hooks/pre-receive": "#!/bin/sh\nexec tick\n", "remote.git/hooks/post-receive": "#!/bin/sh\nexec tick\n", "ticks": "0", "kill-at": "0"})
			for point := 1 + lane; ; point += lanes {
				w.push(files{"clusters/dev.yaml": definition})
				killedCreating := killAndFinish(w, point, "network create vpc-1 install enrol")
				wantIn(t, w.published("clusters/dev.yaml"), "awsVpcId: vpc-1")
				w.push(files{"clusters/dev.yaml": w.published("clusters/dev.yaml") + "\n  delete: true\n"})
				killedDeleting := killAndFinish(w, point, "backup delete teardown")
				if w.exists("dev") || w.published("clusters/dev.yaml") != "" {
					t.Fatalf("point %d: the cluster or its file is left", point)
				}
				if !killedCreating && !killedDeleting {
					if t.Logf("no point %d", point); point < enough/2 {
						t.Fatalf("a run has only %d points", point)
					}
					return
				}
			}
		})
	}
}

func killAndFinish(w *world, point int, want string) (killed bool) {
	w.Helper()
	w.sh(w.dir, fmt.Sprintf("rm -f pid; echo 0 >ticks; echo %d >kill-at", point))
	first := w.start(w.dir, "reconcile", "--path", w.remote, "--lock-ttl", lockTTL())
	w.sh(w.dir, fmt.Sprintf("echo %d >pid", first.cmd.Process.Pid))
	if err := first.cmd.Wait(); err != nil && first.cmd.ProcessState.ExitCode() != -1 {
		w.Fatalf("point %d: %v\n%s", point, err, first.output())
	}
	w.sh(w.dir, "echo 0 >kill-at")
	if killed = !first.cmd.ProcessState.Success(); killed {
		w.start(w.dir, "reconcile", "--path", w.remote, "--lock-wait", "2m").exits(0)
	}
	// The one job that was cut off starts again. Nothing else may happen twice.
	got := w.sh(w.dir, "xargs <log; : >log")
	for _, job := range []string{"network", "install", "enrol", "backup", "teardown"} {
		if once := strings.Replace(got, job+" "+job, job, 1); once != got {
			got = once
			break
		}
	}
	if got != want {
		w.Fatalf("killed at point %d, the commands were %q, want %q", point, got, want)
	}
	return killed
}

// lockTTL is short where a dead holder cannot be seen in /proc, and its lock has to expire.
func lockTTL() string {
	if runtime.GOOS != "linux" {
		return "3s"
	}
	return "1m"
}

func blockedWorld(t *testing.T) *world {
	return newWorld(t, files{
		"clusters/dev.yaml": cluster("dev", "workflows: {beforeCreate: [w]}"),
		"workflows/w.yaml":  jobs("wait: until test -e $W/go; do touch $W/waiting; sleep 0.05; done"),
	})
}

// stepEnds waits until the step stops writing its heartbeat.
const stepEnds = `while rm -f waiting; sleep 0.5; test -e waiting; do :; done`

func TestTheLockKeepsTwoApart(t *testing.T) {
	w := blockedWorld(t)
	first := w.start(w.clone, "reconcile")
	w.await("waiting")
	w.argosy(1, "reconcile").says("holds the lock")
	w.argosy(0, "plan")
	second := w.start(w.dir, "reconcile", "--path", w.remote, "--lock-wait", "4m")
	w.sh(w.dir, "touch go")
	first.exits(0)
	second.exits(0)
	w.wantLog("wait create")
}

func TestALockExpiresAndItsHolderThenDoesNothing(t *testing.T) {
	w := blockedWorld(t)
	first := w.start(w.clone, "reconcile", "--lock-ttl", "12s")
	w.await("waiting")
	_ = first.cmd.Process.Signal(syscall.SIGSTOP)
	w.sh(w.dir, "touch go")
	w.argosy(0, "reconcile", "--lock-wait", "4m")
	_ = first.cmd.Process.Signal(syscall.SIGCONT)
	first.exits(1).says("lock")
	w.wantLog("wait wait create")
}

func TestAFailedRenewalStopsTheRun(t *testing.T) {
	w := blockedWorld(t)
	run := w.start(w.clone, "reconcile", "--lock-ttl", "12s")
	w.await("waiting")
	w.write(w.remote, files{"hooks/pre-receive": "#!/bin/sh\nexit 1\n"})
	run.exits(1).says("lock")
	w.sh(w.dir, stepEnds)
	w.wantLog("wait")
}

func TestAStepEndsWithItsReconciler(t *testing.T) {
	for signal, status := range map[syscall.Signal]int{syscall.SIGTERM: 1, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			w := blockedWorld(t)
			run := w.start(w.clone, "reconcile")
			w.await("waiting")
			_ = run.cmd.Process.Signal(signal)
			run.exits(status)
			w.sh(w.dir, stepEnds+"; touch go")
			w.argosy(0, "reconcile", "--lock-wait", "4m")
			w.wantLog("wait wait create")
		})
	}
}
