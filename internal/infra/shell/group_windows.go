package shell

import (
	"os"
	"os/exec"
	"strconv"
)

func shellArgs(script string) []string { return []string{"cmd", "/C", script} }

func groupCommand(args []string) (cmd *exec.Cmd, release func(), err error) {
	return exec.Command(args[0], args[1:]...), func() {}, nil
}

// RemoveLater gives a function that removes a file.
func RemoveLater(file string) (remove func()) { return func() { _ = os.Remove(file) } }

func signalGroup(cmd *exec.Cmd, _ bool) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() // it may be gone already
}

// Detach does nothing on Windows.
func Detach(*exec.Cmd) {}
