package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/fleet"
)

// awaited is how one service stands in a wait.
type awaited struct {
	fleet.ServiceKey
	fleet.Verdict
	Cluster       string `json:"cluster"`
	Environment   string `json:"environment"`
	TargetVersion string `json:"targetVersion"`
}

func (a *App) waitCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "wait [SERVICE | filters]",
		Short: "Wait until services run a revision and are healthy; it starts nothing",
		Example: `  argosy wait payments --revision "$COMMIT" --timeout 15m
  argosy wait --application-set storefront --revision "$COMMIT"`,
		ValidArgsFunction: a.completeServices,
	}
	output, filter, timeout := formatFlag(command), a.filterFlags(command), duration(defaultTimeout)
	revision := command.Flags().String("revision", "", "a commit, tag or chart version (default: each service's target)")
	command.Flags().Var(&timeout, "timeout", "how long to wait; 0 is for ever")
	command.RunE = a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
		if (len(args) == 0) == filter.IsZero() {
			return usagef("Name one or more services, or give a filter such as --env, but not both.")
		}
		ctx, cancel := within(ctx, timeout)
		defer cancel()
		w := &waiter{app: a, client: c, filter: filter, refs: args, revision: strings.TrimSpace(*revision)}
		err := a.onChange(ctx, c, func() (bool, error) { return w.check(ctx) })
		if len(w.services) == 0 {
			return err
		}
		printErr := printList(a, output, w.services, []string{"SERVICE", "ENVIRONMENT", "CLUSTER", "VERSION", "STATE", "MESSAGE"}, func(s *awaited) []string {
			return []string{shortName(s.ServiceKey), s.Environment, s.Cluster, fleet.ShortRevision(s.TargetVersion), s.State, s.Message}
		})
		if waiting := w.first(fleet.VerdictWaiting); errors.Is(err, context.DeadlineExceeded) && waiting != nil {
			err = fmt.Errorf("%s: timed out after %s. %s", waiting.Name, &timeout, waiting.Message)
		} else if failed := w.first(fleet.VerdictFailed); err == nil && failed != nil {
			err = fmt.Errorf("%s: %s", failed.Name, failed.Message)
		}
		return errors.Join(err, printErr)
	})
	return command
}

// waiter follows the services that matched at its first check, so that a filter such as --status
// does not lose them as they change.
type waiter struct {
	app      *App
	client   *client.Client
	filter   *fleet.Filter
	refs     []string
	revision string
	services []*awaited
}

func (w *waiter) first(state string) *awaited {
	if i := slices.IndexFunc(w.services, func(s *awaited) bool { return s.State == state }); i >= 0 {
		return w.services[i]
	}
	return nil
}

func (w *waiter) check(ctx context.Context) (done bool, err error) {
	listed, err := w.list(ctx)
	if err != nil {
		return false, err
	}
	current := map[fleet.ServiceKey]fleet.Service{}
	isFirst := w.services == nil
	for _, service := range listed {
		if _, seen := current[service.ServiceKey]; isFirst && !seen {
			w.services = append(w.services, &awaited{ServiceKey: service.ServiceKey})
		}
		current[service.ServiceKey] = service
	}
	if len(w.services) == 0 {
		return false, fleet.Errorf(fleet.NotFound, "No service matches the filter. Try it with 'argosy service list'.")
	}
	for _, s := range w.services {
		if s.State == fleet.VerdictSucceeded { // a later commit may already be on its way
			continue
		}
		service, isListed := current[s.ServiceKey]
		if !isListed {
			if service, err = w.client.Service(ctx, s.ServiceKey); err != nil {
				return false, err
			}
		}
		if verdict := service.Judge(w.revision, time.Now()); verdict != s.Verdict {
			s.Verdict = verdict
			w.app.notef("%s: %s", s.ServiceKey, verdict.Message)
		}
		s.Cluster, s.Environment, s.TargetVersion = service.Cluster, service.Environment, service.TargetVersion
	}
	return w.first(fleet.VerdictFailed) != nil || w.first(fleet.VerdictWaiting) == nil, nil
}

func (w *waiter) list(ctx context.Context) (services []fleet.Service, err error) {
	if len(w.refs) == 0 {
		return w.client.Services(ctx, w.filter, "name")
	}
	if w.services != nil {
		return nil, nil
	}
	for _, ref := range w.refs {
		service, err := w.client.FindService(ctx, ref)
		if err != nil {
			return nil, err
		}
		services = append(services, service)
	}
	return services, nil
}
