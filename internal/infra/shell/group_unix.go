//go:build !windows

package shell

import (
	"os"
	"os/exec"
	"syscall"
)

// guard leaves a watcher in the new process group, and then becomes the command. If Argosy is
// killed, the watcher's pipe closes unwritten and it ends the group, so that a half-done step
// never runs beside the next reconciler's repeat of it.
const guard = `( (trap '' TERM; read -r _ <&3 || kill -KILL 0) >/dev/null 2>&1 & ); exec "$@" 3<&-`

func shellArgs(script string) []string { return []string{"/bin/sh", "-c", script} }

func groupCommand(args []string) (cmd *exec.Cmd, release func(), err error) {
	watched, held, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	cmd = exec.Command("/bin/sh", append([]string{"-c", guard, "sh"}, args...)...)
	cmd.ExtraFiles = []*os.File{watched}
	// A session of its own has no terminal, so a prompt fails instead of hanging.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd, func() {
		_, _ = held.WriteString("\n")
		_ = held.Close()
		_ = watched.Close()
	}, nil
}

// RemoveLater gives a function that removes a file. If Argosy is killed first, a watcher does.
func RemoveLater(file string) (remove func()) {
	watcher := exec.Command("/bin/sh", "-c", `read -r _ || rm -f -- "$0"`, file)
	watcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	held, err := watcher.StdinPipe()
	watching := err == nil && watcher.Start() == nil
	return func() {
		_ = os.Remove(file)
		if watching {
			_, _ = held.Write([]byte("\n"))
			_ = watcher.Wait()
		}
	}
}

func signalGroup(cmd *exec.Cmd, force bool) {
	signal := syscall.SIGTERM
	if force {
		signal = syscall.SIGKILL
	}
	_ = syscall.Kill(-cmd.Process.Pid, signal) // the group may be gone already
}

// Detach keeps the signals that are meant for Argosy's process group from reaching cmd.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }
