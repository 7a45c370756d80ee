package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"argosy.example/argosy/internal/server"
	"argosy.example/argosy/internal/store"
	"argosy.example/argosy/internal/store/backup"
)

func (a *App) backupCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "backup FILE", Short: "Write all of the server's data to a file, while it runs",
		Long: `Write all of the server's data, as of one moment, to FILE or with - to standard output.

With --data-dir or --database, or their variables, it reads the database itself. Otherwise it asks the
server of ARGOSY_URL or 'argosy login', as an admin, and with neither it reads the default data directory.
Secrets stay encrypted, and the key is not in the file: keep that too, somewhere else.`,
		Example: "  argosy backup argosy.backup\n  argosy backup - --data-dir /var/lib/argosy > argosy.backup",
		Args:    cobra.ExactArgs(1),
	}
	var options server.Options
	dataFlags(command, &options)
	acceptYes(command)
	output := formatFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		place, read, err := a.backupSource(&options)
		if err != nil {
			return err
		}
		var summary store.BackupSummary
		write := func(out io.Writer) (err error) {
			buffered := bufio.NewWriter(out)
			if summary, err = read(command.Context(), buffered); err != nil {
				return err
			}
			return buffered.Flush()
		}
		report := *a
		if args[0] != "-" {
			err = writeBackupFile(args[0], write)
		} else if file, ok := a.Out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
			return usagef("A backup is binary, and a terminal would damage it. Send it to a file or a pipe; with kubectl exec, leave out -t.")
		} else {
			err, report.Out = write(a.Out), a.Err
		}
		if err != nil {
			return err
		}
		if err := report.printResult(output, summary, "Backed up %d rows of %s.", summary.Rows, place); err != nil || output.isJSON() {
			return err
		}
		a.noteKeyNeeded(summary)
		return nil
	}
	return command
}

// backupSource prefers a server that the user works with to data that merely lies on this machine.
func (a *App) backupSource(options *server.Options) (place string, read func(context.Context, io.Writer) (store.BackupSummary, error), err error) {
	var saved savedLogin
	named := cmp.Or(options.DataDir, options.DatabaseURL, a.Getenv("ARGOSY_DATA_DIR"), a.Getenv("ARGOSY_DATABASE")) != ""
	if !named {
		if saved, err = a.readLogin(); err != nil {
			return "", nil, err
		}
	}
	if named || cmp.Or(a.Getenv("ARGOSY_URL"), saved.URL) == "" {
		a.locateData(options)
		return dataPlace(options), func(ctx context.Context, out io.Writer) (store.BackupSummary, error) {
			return store.Backup(ctx, store.Options{Dir: options.DataDir, DatabaseURL: options.DatabaseURL}, out)
		}, nil
	}
	c, err := a.client()
	if err != nil {
		return "", nil, err
	}
	return c.URL, func(ctx context.Context, out io.Writer) (none store.BackupSummary, err error) {
		defer c.HTTP.CloseIdleConnections()
		body, err := c.Backup(ctx)
		if err != nil {
			return none, fmt.Errorf("%w\nWith --data-dir or --database, this command needs no server", err)
		}
		defer body.Close()
		return store.CopyBackup(out, body)
	}, nil
}

func (a *App) noteKeyNeeded(summary store.BackupSummary) {
	a.notef("A server needs the encryption key (id %s) to use this data, and it is not in the backup.\nIt is the first server's ARGOSY_ENCRYPTION_KEY, or else encryption.key in its data directory.", cmp.Or(summary.KeyID, "unknown"))
}

// dataPlace leaves out the database's URL, which may hold a password.
func dataPlace(options *server.Options) string {
	if options.DatabaseURL != "" {
		return "the PostgreSQL database"
	}
	return options.DataDir
}

// writeBackupFile replaces only an earlier backup, and only with a whole one.
func writeBackupFile(path string, write func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || (info.Size() > 0 && !backup.IsFile(path))) {
		return fmt.Errorf("%s exists and is no backup, so it was left alone. Name a new file, or - for standard output.", path)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".argosy-backup")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(write(draft), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	defer store.SyncDir(filepath.Dir(path))
	return os.Rename(draft.Name(), path)
}

func (a *App) restoreCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "restore FILE", Short: "Put a backup into SQLite or PostgreSQL",
		Long: `Put a backup, from FILE or with - from standard input, into SQLite or PostgreSQL.

Stop the server first. All of the backup is restored, or nothing is changed. A server then needs
the encryption key that the backup was made under.`,
		Example: "  argosy restore argosy.backup --data-dir /var/lib/argosy\n  argosy backup - --data-dir /var/lib/argosy | argosy restore - --database postgres://argosy@db/argosy",
		Args:    cobra.ExactArgs(1),
	}
	var options server.Options
	dataFlags(command, &options)
	acceptYes(command)
	force := command.Flags().Bool("force", false, "replace the data that is there")
	output := formatFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		if *force && options.DataDir != "" && options.DatabaseURL == "" && a.Getenv("ARGOSY_DATABASE") != "" {
			return usagef("ARGOSY_DATABASE is set, so this would replace that database, and not the data in %s. Unset it, or name the database with --database.", options.DataDir)
		}
		a.locateData(&options)
		where, err := options.Store()
		if err != nil {
			return err
		}
		summary, err := a.restoreFrom(command.Context(), args[0], where, *force)
		if err != nil {
			return err
		}
		if where.Key == nil {
			defer a.noteKeyNeeded(summary)
		} else if summary.KeyID != store.KeyID(where.Key) {
			defer a.notef("The secrets are under a previous key (id %s). Keep it at hand until 'argosy doctor' says that the key opens every secret.", cmp.Or(summary.KeyID, "unknown"))
		}
		return a.printResult(output, summary, "Restored %d rows, as of %s, into %s.", summary.Rows, clock(summary.CreatedAt), dataPlace(&options))
	}
	return command
}

func (a *App) restoreFrom(ctx context.Context, path string, where store.Options, force bool) (store.BackupSummary, error) {
	if path == "-" {
		return store.Restore(ctx, where, a.In, force)
	}
	file, err := os.Open(path)
	if err != nil {
		return store.BackupSummary{}, err
	}
	defer file.Close()
	return store.Restore(ctx, where, file, force)
}
