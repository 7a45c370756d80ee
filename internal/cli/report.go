package cli

import (
	"context"
	"os"
	"strings"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/infra/event"
	"argosy.example/argosy/internal/infra/reconcile"
	"argosy.example/argosy/internal/infra/report"
	"argosy.example/argosy/internal/lib/text"
)

// serverOfRun gives the server that a run's ARGOSY_URL and ARGOSY_TOKEN name, or nil.
func (a *App) serverOfRun(options *reconcile.Options) *client.Client {
	address, token := strings.TrimSpace(options.Env["ARGOSY_URL"]), text.Token(options.Env["ARGOSY_TOKEN"])
	if address == "" || token == "" {
		return nil
	}
	c, err := client.New(address, token)
	if err != nil {
		a.notef("warning: ARGOSY_URL is ignored: %s", err)
	}
	return c
}

// startReporting has a run reported to its server, if it has one, until done is called.
func (a *App) startReporting(ctx context.Context, options *reconcile.Options) (done func()) {
	c := a.serverOfRun(options)
	if c == nil {
		return func() {}
	}
	reporter, printer := report.Start(ctx, c), options.Observer
	options.Describe, options.Observer = reporter.Describe, event.ObserverFunc(func(e event.Event) {
		printer.Observe(e)
		reporter.Observe(e)
	})
	return func() {
		if err := reporter.Close(); err != nil {
			a.notef("warning: this run was not reported to Argosy at %s: %s", c.URL, err)
		}
	}
}

// nameCasualties lists the services that each deletion would take down, if a server is at hand.
func (a *App) nameCasualties(ctx context.Context, options *reconcile.Options, results []reconcile.Result) {
	c := a.serverOfRun(options)
	if _, err := os.Stat(a.loginFile()); c == nil && err == nil {
		c, _ = a.client() // a plan needs no server
	}
	if c == nil {
		return
	}
	defer c.HTTP.CloseIdleConnections()
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for i := range results {
		r := &results[i]
		if r.Action != reconcile.Delete {
			continue
		}
		services, err := c.ServiceKeys(ctx, fleet.Filter{Cluster: []string{r.Name}}, api.MaxPage)
		if err != nil {
			a.notef("warning: the services on %s are not known: %s", r.Name, err)
			return
		}
		for _, s := range services {
			r.Services = append(r.Services, s.Instance+"/"+s.AppNamespace+"/"+s.Name)
		}
	}
}

// casualtyLines words the services that a deletion would take down.
func casualtyLines(r reconcile.Result) []string {
	if len(r.Services) == 0 {
		return nil
	}
	lines := []string{"takes down " + text.Count(len(r.Services), "service") + ":"}
	for _, service := range r.Services {
		lines = append(lines, "  "+service)
	}
	return lines
}
