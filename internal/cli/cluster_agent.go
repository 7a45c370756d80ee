package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/api/client"
)

func (a *App) clusterTokenCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "token NAME", Short: "Make the token of a cluster's agent, which ends the one before",
		Example: "  argosy cluster token prod-eu > token\n  argosy cluster token prod-eu --revoke",
		Args:    cobra.ExactArgs(1), ValidArgsFunction: a.completeNames(clusterNames),
	}
	output := formatFlag(command)
	acceptYes(command)
	revoke := command.Flags().Bool("revoke", false, "end the token and its tunnel, and make no other")
	command.RunE = a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
		if *revoke {
			if err := c.RevokeAgentToken(ctx, args[0]); err != nil {
				return err
			}
			return a.printResult(output, map[string]any{"cluster": args[0], "revoked": true}, "Revoked the agent token of %s.", args[0])
		}
		token, err := c.NewAgentToken(ctx, args[0])
		if err != nil {
			return err
		}
		a.notef("The token is shown only now. Any earlier one of %s no longer works.", args[0])
		return a.printResult(output, token, "%s", token.Token)
	})
	return command
}

func (a *App) clusterInstallCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "install NAME", Short: "Print the manifest that runs a cluster's agent, with a new token",
		Example: "  argosy cluster install prod-eu --image registry.example.com/argosy:1.0 --allow http://argocd-server.argocd/ | kubectl apply -f -",
		Args:    cobra.ExactArgs(1), ValidArgsFunction: a.completeNames(clusterNames),
	}
	var install api.Install
	output, flags := formatFlag(command), command.Flags()
	flags.StringVar(&install.Server, "server", "", "Argosy's `URL` as the cluster reaches it, if not the one used here")
	flags.StringVar(&install.Image, "image", "", "an `IMAGE` of Argosy that the cluster can pull")
	flags.StringVarP(&install.Namespace, "namespace", "n", "argosy", "where the agent runs")
	flags.StringSliceVar(&install.Allow, "allow", nil, "the `URL` of an Argo CD to carry; repeatable")
	flags.BoolVar(&install.Shell, "shell", false, "let it open shells in pods")
	flags.BoolVar(&install.Kubelet, "kubelet", false, "grant the broad right nodes/proxy, for pod metrics on a cluster with no metrics API")
	flags.BoolVar(&install.NoKubelet, "no-kubelet", false, "")
	_ = flags.MarkHidden("no-kubelet")
	command.RunE = a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
		install.Server = cmp.Or(install.Server, c.URL)
		made, err := c.NewAgentManifest(ctx, args[0], install)
		if err != nil {
			return err
		}
		a.notef("The manifest holds a new token. Any earlier one of %s no longer works.", args[0])
		if output.isJSON() {
			return a.printJSON(made)
		}
		_, err = fmt.Fprint(a.Out, made.Manifest)
		return err
	})
	return command
}
