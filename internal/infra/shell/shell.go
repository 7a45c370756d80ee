// Package shell runs a repository's commands, each with its own environment and process group.
package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	// maxLine is where an endless line is cut into pieces.
	maxLine = 1 << 20
	// grace is how long a command may take to stop once asked; Terraform saves its state in it.
	grace = 10 * time.Second
	// timeoutGrace is the same for a command that has had its time.
	timeoutGrace = 2 * time.Second
)

// Command is shell text, or else a program with arguments.
type Command struct {
	Script string
	Args   []string
	Dir    string
	Env    Env
	// Stdout and Stderr receive each line as it is printed.
	Stdout, Stderr func(line string)
}

// TimeoutError is the cause with which WithTimeout ends a context.
type TimeoutError time.Duration

func (t TimeoutError) Error() string { return "timed out after " + time.Duration(t).String() }

// WithTimeout limits ctx, unless limit is zero.
func WithTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit, TimeoutError(limit))
}

// Run runs the command. If ctx ends first, so does the command's whole process group, and the
// error is the context's cause. What a finished command left in the background lives on.
func (c Command) Run(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	args := shellArgs(c.Script)
	if len(c.Args) > 0 {
		program, err := LookPath(c.Args[0], c.Dir, c.Env)
		if err != nil {
			return err
		}
		args = append([]string{program}, c.Args[1:]...)
	}
	cmd, release, err := groupCommand(args)
	if err != nil {
		return err
	}
	defer release()
	stdout, stderr := &lineWriter{emit: c.Stdout}, &lineWriter{emit: c.Stderr}
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.Dir, c.Env.With(Env{"PWD": c.Dir}).List(), stdout, stderr
	cmd.WaitDelay = 2 * time.Second // a background process may hold the pipes for ever
	if err := cmd.Start(); err != nil {
		return err
	}
	defer stderr.flush()
	defer stdout.flush()
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	select {
	case err := <-done:
		if errors.Is(err, exec.ErrWaitDelay) {
			return nil
		}
		return err
	case <-ctx.Done():
		stop(ctx, cmd, done)
		return context.Cause(ctx)
	}
}

func stop(ctx context.Context, cmd *exec.Cmd, done <-chan error) {
	patience := grace
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		patience = timeoutGrace
	}
	signalGroup(cmd, false)
	select {
	case <-done:
		signalGroup(cmd, true)
	case <-time.After(patience):
		signalGroup(cmd, true)
		<-done
	}
}

// LookPath finds a program on env's PATH, which need not be the process's.
func LookPath(name, dir string, env Env) (string, error) {
	folders := filepath.SplitList(env["PATH"])
	if strings.ContainsAny(name, `/\`) {
		folders = []string{""}
	}
	for _, folder := range folders {
		candidate := filepath.Join(folder, name)
		if !filepath.IsAbs(candidate) {
			candidate = filepath.Join(dir, candidate)
		}
		if program, err := exec.LookPath(candidate); err == nil {
			return program, nil
		}
	}
	return "", fmt.Errorf("%s is not on PATH", name)
}

type lineWriter struct {
	emit    func(string)
	pending []byte
}

func (w *lineWriter) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		w.pending = append(w.pending, piece...)
		if piece[len(piece)-1] == '\n' || len(w.pending) > maxLine {
			w.flush()
		}
	}
	return len(data), nil
}

func (w *lineWriter) flush() {
	if len(w.pending) > 0 && w.emit != nil {
		w.emit(string(bytes.TrimRight(w.pending, "\r\n")))
	}
	w.pending = w.pending[:0]
}
