package cli

import (
	"errors"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
)

// logFormat is the value of --log-format.
type logFormat struct{ format }

// logFormatFlag sets up the logs of a command that runs for long. It wraps RunE, so that in JSON
// even the error that ends the process is a line of the log.
func (a *App) logFormatFlag(command *cobra.Command) *logFormat {
	f := &logFormat{format{value: "text", choices: []string{"text", "json"}}}
	var badVariable error
	if value := strings.TrimSpace(a.Getenv("ARGOSY_LOG_FORMAT")); value != "" {
		badVariable = f.Set(value)
	}
	command.Flags().Var(f, "log-format", "text or json; also ARGOSY_LOG_FORMAT")
	logger := func() *slog.Logger {
		if f.isJSON() {
			return slog.New(slog.NewJSONHandler(a.Err, nil))
		}
		return slog.New(slog.NewTextHandler(a.Err, nil))
	}
	report := func(err error, status exitStatus) error {
		if err == nil || !f.isJSON() {
			return err
		}
		logger().Error(err.Error())
		return status
	}
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return report(err, 2) })
	checkArgs, run := command.Args, command.RunE
	command.Args = func(c *cobra.Command, args []string) error {
		return report(errors.Join(checkArgs(c, args), c.ValidateRequiredFlags()), 2)
	}
	command.RunE = func(c *cobra.Command, args []string) error {
		if badVariable != nil && !c.Flags().Changed("log-format") {
			return usagef("ARGOSY_LOG_FORMAT: %s", badVariable)
		}
		slog.SetDefault(logger())
		klog.SetSlogLogger(slog.Default()) // the Kubernetes client's
		err := run(c, args)
		if _, wrongUsage := errors.AsType[usageError](err); wrongUsage {
			return report(err, 2)
		}
		return report(err, 1)
	}
	return f
}
