package cli

import (
	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"argosy.example/argosy/internal/infra/provider"
	"argosy.example/argosy/internal/infra/reconcile"
	"argosy.example/argosy/internal/infra/spec"
)

func (a *App) kubeconfigCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "kubeconfig NAME",
		Short:   "Print a defined cluster's kubeconfig",
		Long:    "Print a kubeconfig whose one context has the cluster's name. It grants no access, and writes no file.",
		Example: "  argosy kubeconfig staging > staging.kubeconfig",
		Args:    cobra.ExactArgs(1),
	}
	flags, output := addRepositoryFlags(cmd), formatFlag(cmd, "yaml")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := a.infraOptions(flags)
		if err != nil {
			return err
		}
		data, err := reconcile.Kubeconfig(cmd.Context(), options, args[0])
		if err != nil {
			return err
		}
		if !output.isJSON() {
			_, err = a.Out.Write(data)
			return err
		}
		var config any
		if err := yaml.Unmarshal(data, &config); err != nil {
			return err
		}
		return a.printJSON(config)
	}
	return cmd
}

// providerTokenCommand is the credential plugin in a provider's kubeconfigs.
func (a *App) providerTokenCommand(plugin *provider.TokenCommand) *cobra.Command {
	cmd := &cobra.Command{Use: plugin.Name + " NAME", Short: plugin.Short, Args: cobra.ExactArgs(1), Hidden: true}
	flags := addRepositoryFlags(cmd)
	for _, flag := range plugin.Flags {
		cmd.Flags().String(flag.Name, "", flag.Usage)
		if flag.Required {
			_ = cmd.MarkFlagRequired(flag.Name)
		}
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// A missing repository matters only if the provider asks for it.
		options, optionsErr := a.infraOptions(flags)
		request := provider.TokenRequest{Cluster: args[0], Flags: map[string]string{}, Env: options.Env}
		request.Repository = func() (*spec.Repository, error) {
			if optionsErr != nil {
				return nil, optionsErr
			}
			repo, _, err := reconcile.Inspect(cmd.Context(), options)
			return repo, err
		}
		for _, flag := range plugin.Flags {
			request.Flags[flag.Name] = cmd.Flag(flag.Name).Value.String()
		}
		credential, err := plugin.Run(cmd.Context(), request)
		if err != nil {
			return err
		}
		return a.printJSON(credential)
	}
	return cmd
}
