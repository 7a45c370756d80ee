package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/lib/text"
	"argosy.example/argosy/internal/server"
	"argosy.example/argosy/internal/server/doctor"
)

// doctorTimeout allows for a server that waits on silent instances.
const doctorTimeout = time.Minute

func (a *App) doctorCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "doctor", Short: "Check the database, each instance and each agent",
		Long: `Check the database, each instance and each agent, and name the remedy for each fault.

It asks the server, as an admin. If that fails, or with --data-dir or --database, it checks from
the data itself, and changes none of it. The exit status is 1 if a check fails; a warning is no failure.`,
		Example: "  argosy doctor\n  argosy doctor --data-dir /var/lib/argosy -o json",
		Args:    cobra.NoArgs,
	}
	var options server.Options
	dataFlags(command, &options)
	output := formatFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		var checks []api.Check
		named, answered := options.DataDir != "" || options.DatabaseURL != "", false
		if !named {
			checks, answered = a.askForChecks(command.Context())
		}
		a.locateData(&options)
		if _, err := os.Stat(options.DataDir); !answered && (named || options.DatabaseURL != "" || err == nil) {
			a.notef("Checking from the data in %s.", dataPlace(&options))
			where, err := options.Store()
			if err != nil {
				return err
			}
			checks = append(checks, doctor.Visit(command.Context(), where)...)
		}
		if err := a.printChecks(output, checks); err != nil {
			return err
		}
		if slices.ContainsFunc(checks, func(c api.Check) bool { return c.Result == api.CheckFailed }) {
			return exitStatus(1)
		}
		return nil
	}
	return command
}

func (a *App) askForChecks(ctx context.Context) (checks []api.Check, answered bool) {
	ctx, cancel := context.WithTimeout(ctx, doctorTimeout)
	defer cancel()
	c, err := a.client()
	if err == nil {
		defer c.HTTP.CloseIdleConnections()
		// In the server's own container, this is the token at hand.
		if c.URL == "http://"+defaultListen {
			c.Token = cmp.Or(c.Token, text.Token(a.Getenv("ARGOSY_ADMIN_TOKEN")))
		}
		checks, err = c.Checks(ctx)
	}
	first := api.Check{Subject: "server", Name: "reachable", Result: api.CheckFailed}
	if unreachable, ok := errors.AsType[*client.UnreachableError](err); ok {
		first.Message = fmt.Sprintf("%s does not answer: %v.", unreachable.URL, unreachable.Cause)
		first.Remedy = "Start it with 'argosy serve' and read its log, or name another with ARGOSY_URL. With --data-dir or --database, this command needs no server."
	} else if err != nil {
		first.Message, first.Remedy = err.Error(), "Give an admin's token in ARGOSY_TOKEN, or check without the server, with --data-dir or --database."
	} else {
		first.Result, first.Message = api.CheckOK, c.URL+" answers."
	}
	return append([]api.Check{first}, checks...), err == nil
}

func (a *App) printChecks(output *format, checks []api.Check) error {
	err := printList(a, output, checks, []string{"RESULT", "SUBJECT", "CHECK", "FINDING"}, func(c api.Check) []string {
		return []string{c.Result, c.Subject, c.Name, c.Message}
	})
	for _, c := range checks {
		if err == nil && c.Remedy != "" && !output.isJSON() {
			err = a.printResult(output, nil, "\n%s, %s:\n  %s", c.Subject, c.Name, strings.ReplaceAll(c.Remedy, "\n", "\n    "))
		}
	}
	return err
}
