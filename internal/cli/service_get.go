package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/client"
	"argosy.example/argosy/internal/fleet"
)

func (a *App) serviceGetCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "get SERVICE", Short: "Show a service",
		Example: "  argosy service get payments\n  argosy service get prod/team-a/web -o json",
		Args:    cobra.ExactArgs(1), ValidArgsFunction: a.completeServices,
	}
	output := formatFlag(command)
	return a.watchable(command, func(ctx context.Context, a *App, c *client.Client, args []string) error {
		service, err := c.FindService(ctx, args[0])
		if err != nil {
			return err
		}
		if output.isJSON() {
			return a.printJSON(service)
		}
		return printTable(a.Out, serviceFacts(&service))
	})
}

func serviceFacts(s *fleet.Service) [][]string {
	var facts [][]string
	add := func(name string, values ...string) {
		for _, value := range values {
			if value != "" {
				facts = append(facts, []string{name + ":", value})
			}
		}
	}
	add("Service", s.String())
	if s.Stale {
		add("Stale", "Argosy cannot see its instance; this is how it was "+age(*cmp.Or(s.SeenAt, &s.HealthSince))+" ago")
	}
	add("Status", string(s.Status))
	add("Health", s.Health)
	add("Sync", s.Sync)
	if s.Problem != nil && !slices.ContainsFunc(s.Conditions, fleet.Condition.IsError) {
		add("Problem", s.Problem.Message)
	}
	for _, condition := range s.Conditions {
		add(condition.Type, condition.Message)
	}
	add("Last operation", describeOperation(s.LastOperation))
	add("Target version", s.TargetVersion)
	add("Environment", s.Environment+" on "+s.Cluster+" ("+s.EnvironmentType+")")
	add("Flagged", joinSet(map[string]bool{"unclassified cluster": s.Unclassified, "unmapped destination": s.Unmapped, "being deleted": s.Deleting}))
	add("Argo CD project", s.ArgoProject)
	add("Auto-sync", yesNo(s.AutoSync))
	if s.Pause != nil {
		add("Paused", describePause(s.Pause)+", "+age(s.Pause.At)+" ago. "+s.Pause.Reason)
	}
	add("ApplicationSet", s.ApplicationSet)
	add("Parent", s.Parent)
	for _, source := range s.Sources {
		add("Source", strings.Join(strings.Fields(source.RepoURL+" "+cmp.Or(source.Chart, source.Path)+" "+source.TargetRevision), " "))
		add("Commit", source.CommitURL)
	}
	add("Image", s.Images...)
	add("Owner", s.Owner)
	add("Runbook", s.Runbook)
	add("In Argo CD", s.ArgoURL)
	return facts
}
