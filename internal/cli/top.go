package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/fleet"
)

func (a *App) topCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "top SERVICE", Short: "Show the CPU and memory that a service's pods use",
		Long:    "Show what each container uses, against its request and limit. The service's cluster needs an agent or a kubeconfig.",
		Example: "  argosy top storefront --watch",
	}
	output := formatFlag(command)
	history := command.Flags().Bool("history", false, "show each pod's peaks in the last hour; with -o json, every sample")
	return a.watchableService(command, func(ctx context.Context, a *App, c *client.Client, service fleet.Service) error {
		if *history {
			return a.printUsageHistory(ctx, c, service.ServiceKey, output)
		}
		pods, err := c.Usage(ctx, service.ServiceKey)
		if err != nil {
			return err
		}
		if output.isJSON() {
			return printList(a, output, pods, nil, nil)
		}
		rows := [][]string{{"POD", "CONTAINER", "CPU", "REQUEST", "LIMIT", "MEMORY", "REQUEST", "LIMIT"}}
		for _, pod := range pods {
			for _, container := range pod.Containers {
				rows = append(rows, usageRow(pod.Name, container.Name, container.Usage))
			}
			if len(pod.Containers) > 1 {
				rows = append(rows, usageRow(pod.Name, "(all)", pod.Usage))
			}
		}
		return printTable(a.Out, rows)
	})
}

func (a *App) printUsageHistory(ctx context.Context, c *client.Client, key fleet.ServiceKey, output *format) error {
	series, err := c.UsageHistory(ctx, key)
	if err == nil && len(series) == 0 { // the current values say why nothing has been measured
		_, err = c.Usage(ctx, key)
	}
	if err != nil {
		return err
	}
	return printList(a, output, series, []string{"POD", "FROM", "TO", "PEAK CPU", "PEAK MEMORY"}, func(s fleet.UsageSeries) []string {
		from, to := time.Unix(slices.Min(s.Times), 0), time.Unix(slices.Max(s.Times), 0)
		return []string{s.Pod, clock(from), clock(to), millicores(float64(slices.Max(s.CPU))), mebibytes(slices.Max(s.Memory))}
	})
}

func millicores(value float64) string { return fmt.Sprintf("%.0fm", value) }
func mebibytes(value int64) string    { return fmt.Sprintf("%.1fMi", float64(value)/(1<<20)) }

func usageRow(pod, container string, u fleet.Usage) []string {
	return append(append([]string{pod, container}, usageCells(millicores, u.CPU, u.CPURequest, u.CPULimit)...), usageCells(mebibytes, u.Memory, u.MemoryRequest, u.MemoryLimit)...)
}

// usageCells leaves empty what is not known, or not set.
func usageCells[T int64 | float64](word func(T) string, used *T, request, limit T) []string {
	cells := make([]string, 3)
	if used != nil {
		cells[0] = word(*used)
	}
	if request > 0 {
		cells[1] = word(request)
	}
	if limit > 0 {
		cells[2] = word(limit)
	}
	return cells
}
