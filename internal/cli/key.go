package cli

import (
	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/server"
)

func (a *App) keyCommand() *cobra.Command {
	rotate := &cobra.Command{
		Use: "rotate", Short: "Encrypt every secret with a new key",
		Long: `Encrypt every secret with a new key. Stop the server first.

With a key file, this makes the new key, and keeps the old one beside it for earlier backups.
With ARGOSY_ENCRYPTION_KEY, set that to the new key and ARGOSY_PREVIOUS_ENCRYPTION_KEY to the old.
Servers that are started with both variables rotate by themselves, with no stop.`,
		Example: "  argosy key rotate --data-dir /var/lib/argosy",
		Args:    cobra.NoArgs,
	}
	var options server.Options
	dataFlags(rotate, &options)
	acceptYes(rotate)
	output := formatFlag(rotate)
	rotate.RunE = func(command *cobra.Command, _ []string) error {
		a.locateData(&options)
		done, err := options.RotateKey(command.Context())
		if err != nil {
			return err
		}
		if done.RetiredKeyFile != "" {
			a.notef("Earlier backups need the old key, which is now in %s.", done.RetiredKeyFile)
		}
		return a.printResult(output, done, "Every secret is now encrypted with the key %s.", done.KeyID)
	}
	return parentCommand("key", "Manage the encryption key", rotate)
}
