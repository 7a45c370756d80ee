package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/fleet"
)

func (a *App) podsCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "pods SERVICE", Short: "List a service's pods", Example: "  argosy pods storefront --watch",
	}
	output := formatFlag(command)
	return a.watchableService(command, func(ctx context.Context, a *App, c *client.Client, service fleet.Service) error {
		pods, err := c.Pods(ctx, service.ServiceKey)
		if err != nil {
			return err
		}
		return printList(a, output, pods, []string{"NAME", "READY", "STATUS", "RESTARTS", "AGE", "NODE", "IMAGES"}, func(p fleet.Pod) []string {
			return []string{p.Name, p.Ready, p.Status, strconv.Itoa(p.Restarts), age(p.CreatedAt), p.Node, strings.Join(p.Images, ",")}
		})
	})
}

// podFlags adds --pod and --container.
func (a *App) podFlags(command *cobra.Command, withoutPod, withoutContainer string) (pod, container *string) {
	pod = command.Flags().String("pod", "", "the pod; without it, "+withoutPod)
	container = command.Flags().StringP("container", "c", "", "the container; without it, "+withoutContainer)
	_ = command.RegisterFlagCompletionFunc("pod", func(command *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		return a.complete(command, func(ctx context.Context, c *client.Client) (names []string) {
			if service, err := c.FindService(ctx, strings.Join(args, "")); err == nil {
				pods, _ := c.Pods(ctx, service.ServiceKey)
				for _, p := range pods {
					names = append(names, p.Name)
				}
			}
			return names
		})
	})
	return pod, container
}
