package cli

import (
	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"argosy.example/argosy/internal/infra/provider/eks"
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

// eksTokenCommand is the credential plugin in an EKS cluster's kubeconfig.
func (a *App) eksTokenCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "eks-token NAME", Short: "Print a short-lived EKS token, for kubectl", Args: cobra.ExactArgs(1), Hidden: true}
	flags := addRepositoryFlags(cmd)
	var login eks.Login
	cmd.Flags().StringVar(&login.Region, "region", "", "the cluster's region")
	cmd.Flags().StringVar(&login.Profile, "profile", "", "an AWS profile")
	cmd.Flags().StringVar(&login.Account, "account", "", "an account in provider-configs/aws.yaml")
	_ = cmd.MarkFlagRequired("region")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := a.infraOptions(flags)
		repo := &spec.Repository{}
		if login.Account != "" && err == nil {
			repo, _, err = reconcile.Inspect(cmd.Context(), options)
		}
		if login.Account != "" && err != nil {
			return err
		}
		credential, err := eks.ExecCredential(cmd.Context(), args[0], login, repo.AWS, options.Env)
		if err != nil {
			return err
		}
		return a.printJSON(credential)
	}
	return cmd
}
