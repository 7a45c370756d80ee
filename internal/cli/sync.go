package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/fleet"
)

func (a *App) syncCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "sync SERVICE…", Short: "Sync one service, or many in waves",
		Example: `  argosy sync payments --wait
  argosy sync payments --revision v1.4.2 --prune --yes --reason 'Hotfix for checkout'
  argosy sync search --revision main --revision ''
  argosy sync --label team=shop --canary --concurrency 3`,
	}
	f, flags := newActionFlags(command), command.Flags()
	f.addWait(command)
	var request api.SyncRequest
	revisions := flags.StringArray("revision", nil, "a branch, tag, commit or chart version; give one for each of several sources")
	resources := flags.StringArray("resource", nil, "sync only this resource, as KIND/NAME; may be repeated")
	preview := flags.Bool("preview", false, "list what a sync to the target would change and prune, and stop")
	flags.BoolVar(&request.Prune, "prune", false, "delete the resources that Git no longer defines")
	flags.BoolVar(&request.DryRun, "dry-run", false, "have Argo CD check the sync, and change nothing")
	flags.BoolVar(&request.Force, "force", false, "apply by force, which may delete resources and create them anew")
	flags.BoolVar(&request.ApplyOnly, "apply-only", false, "skip hooks")

	batch := func() (fleet.BatchOptions, error) {
		options := fleet.BatchOptions{
			Kind: fleet.KindSync, Revision: strings.Join(*revisions, ""), Prune: request.Prune, DryRun: request.DryRun, Force: request.Force, ApplyOnly: request.ApplyOnly,
		}
		if len(*revisions) > 1 || len(*resources) > 0 || *preview {
			return options, usagef("--resource, --preview and a revision for each source work on one service at a time.")
		}
		return options, nil
	}
	return a.onServices(command, f, batch, func(ctx context.Context, c *client.Client, service *fleet.Service) error {
		if *preview {
			return a.previewSync(ctx, c, f.output, service.ServiceKey)
		}
		request.Intent, request.Revisions = f.Intent, *revisions
		// A run's revision is comma-joined, and may be pasted as it is.
		if len(*revisions) == 1 && len(service.Sources) > 1 {
			request.Revisions = strings.Split((*revisions)[0], ",")
		}
		for _, text := range *resources {
			resource, err := fleet.ParseResource(text)
			if err != nil {
				return usageError{err}
			}
			request.Resources = append(request.Resources, resource)
		}
		progress, err := confirmed(ctx, a, &request.Intent, func() (api.Progress, error) {
			return c.Sync(ctx, service.ServiceKey, request)
		})
		if err != nil {
			return err
		}
		return a.report(ctx, c, f, progress)
	})
}

func (a *App) previewSync(ctx context.Context, c *client.Client, output *format, key fleet.ServiceKey) error {
	changes, err := c.PreviewSync(ctx, key)
	if err != nil {
		return err
	}
	return printList(a, output, changes, []string{"CHANGE", "KIND", "NAMESPACE", "NAME"}, func(p api.PlannedChange) []string {
		return []string{p.Change, p.Kind, p.Namespace, p.Name}
	})
}
