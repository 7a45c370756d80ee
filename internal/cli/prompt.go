package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"argosy.example/argosy/internal/lib/text"
)

// terminal gives the descriptor of a stream that is a terminal.
func terminal(stream any) (fd int, ok bool) {
	file, isFile := stream.(*os.File)
	if !isFile {
		return 0, false
	}
	fd = int(file.Fd()) // descriptors are small
	return fd, term.IsTerminal(fd)
}

// await runs a read of the terminal, which Ctrl-C could not otherwise end.
func await(ctx context.Context, read func() (string, error)) (string, error) {
	type answer struct {
		line string
		err  error
	}
	answered := make(chan answer, 1)
	go func() {
		line, err := read()
		answered <- answer{line, err}
	}()
	select {
	case a := <-answered:
		return a.line, a.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// readToken takes a token from the file that a flag names, else from the variable, else from the
// terminal, unseen. It gives "" when there is nowhere to take one from.
func (a *App) readToken(ctx context.Context, file, variable, prompt string) (string, error) {
	fd, isTerminal := terminal(a.In)
	switch {
	case file != "" && (file != "-" || !isTerminal):
		content, err := a.readInput(file)
		if err == nil && text.Token(content) == "" {
			err = fmt.Errorf("--token-file %s is empty; put the token in it", file)
		}
		return text.Token(content), err
	case file == "" && a.Getenv(variable) != "":
		return text.Token(a.Getenv(variable)), nil
	case !isTerminal:
		return "", nil
	}
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	defer term.Restore(fd, state) //nolint:errcheck // nothing more can be done
	fmt.Fprint(a.Err, prompt)
	defer fmt.Fprintln(a.Err)
	return await(ctx, func() (string, error) {
		typed, err := term.ReadPassword(fd)
		return text.Token(string(typed)), err
	})
}

// warnBefore tells what a command is about to do. It asks only on a terminal, so that a script that never had to answer still runs.
func (a *App) warnBefore(command *cobra.Command, warnings []string) error {
	if len(warnings) == 0 {
		return nil
	}
	message := strings.Join(warnings, "\n")
	yes, _ := command.Flags().GetBool("yes") // every caller has the flag
	if _, canAsk := terminal(a.In); canAsk && !yes {
		return a.confirm(command.Context(), message)
	}
	a.notef("%s", message)
	return nil
}

// confirm asks a question on the terminal. With none it fails, so that a script never hangs.
func (a *App) confirm(ctx context.Context, question string) error {
	if _, ok := terminal(a.In); !ok {
		return needsYes(question)
	}
	fmt.Fprintf(a.Err, "%s\nGo on? [y/N] ", text.Block(question))
	answer, _ := await(ctx, func() (string, error) { return bufio.NewReader(a.In).ReadString('\n') })
	answer = strings.ToLower(strings.TrimSpace(answer))
	if answer != "y" && answer != "yes" {
		a.notef("Nothing was done.")
		return exitStatus(1)
	}
	return nil
}

func needsYes(question string) error {
	return fmt.Errorf("%s\nThis needs confirmation, and there is no terminal to ask on. Add --yes", question)
}
