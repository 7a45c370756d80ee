package server

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"sync"
	"time"

	"argosy.example/argosy/console"
	"argosy.example/argosy/internal/api/handler"
	"argosy.example/argosy/internal/history/runs"
	"argosy.example/argosy/internal/index"
	"argosy.example/argosy/internal/instance/discovery"
	"argosy.example/argosy/internal/instance/registry"
	"argosy.example/argosy/internal/service/inspect"
	"argosy.example/argosy/internal/service/logs"
	"argosy.example/argosy/internal/service/operate"
	"argosy.example/argosy/internal/store"
)

// installation is one store and all that works on it. A process has one, or first the demo's and
// then the real one.
type installation struct {
	handler.Deps
	options    *Options
	discovery  *discovery.Supervisor
	handler    http.Handler
	ctx        context.Context // ends its work and its streams
	stop       context.CancelFunc
	background sync.WaitGroup
	cleanUp    func()
}

func openInstallation(ctx context.Context, options *Options, where store.Options, adminToken string) (*installation, error) {
	s, err := store.Open(ctx, where)
	if err != nil {
		return nil, err
	}
	x, err := index.Open(ctx, s)
	if err != nil {
		_ = s.Close()
		return nil, err
	}
	i := &installation{options: options, cleanUp: func() {}}
	i.ctx, i.stop = context.WithCancel(context.WithoutCancel(ctx))
	i.Store, i.Index, i.Connect = s, x, registry.New(s, x)
	i.joinAccess(adminToken)
	i.Inspect = inspect.New(s, x, i.Connect)
	if i.Retain, err = logs.Open(ctx, s, x, i.Inspect, options.Logs); err != nil {
		i.stop()
		_ = s.Close()
		return nil, err
	}
	i.joinClusters()
	i.discovery = discovery.New(s, x, i.Connect)
	i.History, i.Operator = runs.New(s, x, i.Connect), operate.New(s, x, i.Connect, i.discovery.Offer)
	i.joinObservers()
	if public, err := url.Parse(options.PublicURL); err == nil {
		i.BasePath = public.Path
	}
	if assets, built := console.Assets(); built {
		i.Console = assets
	}
	return i, nil
}

// start builds the routes and starts the background work.
func (i *installation) start() {
	i.handler = handler.New(i.Deps)
	for _, work := range []func(context.Context){
		i.Index.Follow,
		i.Store.TendKey,
		i.discovery.Run,
		i.Reach.Run,
		func(ctx context.Context) { i.Usage.Run(ctx, i.Index, i.Reach.Client) },
		i.owned("survey", i.Reach.Survey),
		i.owned("timelines", i.Timelines.Tend),
		i.owned("alerts", i.Alerts.Evaluate),
		i.owned("deliveries", i.Alerts.Deliver),
		i.owned("collect", i.collect),
		i.owned("batches", i.Operator.RunBatches),
		i.owned("inspect", i.Inspect.Tend),
		i.owned("retained-logs", i.Retain.Run),
		i.owned("housekeeping", i.keepHouse),
	} {
		i.background.Go(func() { work(i.ctx) })
	}
}

// owned makes work run on one replica at a time.
func (i *installation) owned(name string, work func(context.Context)) func(context.Context) {
	return func(ctx context.Context) { i.Store.Own(ctx, name, work) }
}

func (i *installation) close() {
	i.stop()
	i.background.Wait()
	i.Connect.Close()
	i.Retain.Close()
	if err := i.Store.Close(); err != nil {
		slog.Error("Could not close the database", "error", err)
	}
	i.cleanUp()
}

// keepHouse expires what is kept for a limited time.
func (i *installation) keepHouse(ctx context.Context) {
	ticker := time.NewTicker(time.Minute)
	defer ticker.Stop()
	for now := time.Now(); ; {
		var err error
		if notes := i.Index.NotesToTend(now); len(notes) > 0 {
			err = i.Store.TendNotes(ctx, notes, now)
		}
		if err == nil {
			err = i.expireEvents(ctx, now)
		}
		if err == nil {
			err = i.expireAccess(ctx, now)
		}
		if err == nil && i.options.RunRetention > 0 {
			err = i.Store.DeleteRunsBefore(ctx, now.Add(-i.options.RunRetention))
		}
		if err != nil && ctx.Err() == nil {
			slog.Error("Could not expire old data", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case now = <-ticker.C:
		}
	}
}
