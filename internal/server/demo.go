package server

import (
	"context"
	"os"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/server/demo"
	"argosy.example/argosy/internal/store"
)

// openDemo serves a simulated fleet from a database of its own, which is deleted at the end.
func (s *Server) openDemo(ctx context.Context) (*installation, error) {
	dir, err := os.MkdirTemp("", "argosy-demo-")
	if err != nil {
		return nil, err
	}
	i, err := openInstallation(ctx, &s.options, store.Options{Dir: dir, Key: newKey()}, s.adminToken)
	if err != nil {
		_ = os.RemoveAll(dir)
		return nil, err
	}
	i.cleanUp, i.LeaveDemo = func() { _ = os.RemoveAll(dir) }, s.leaveDemo
	i.RealData = s.options.HasRealData()
	if err := i.connectDemo(ctx); err != nil {
		i.close()
		return nil, err
	}
	i.start()
	i.background.Go(i.retainDemoLogs)
	i.background.Go(func() { i.seedDemoHistory(i.ctx) })
	return i, nil
}

func (i *installation) connectDemo(ctx context.Context) error {
	simulated, err := demo.Start(i.ctx)
	if err != nil {
		return err
	}
	i.background.Go(func() {
		<-i.ctx.Done()
		simulated.Close()
	})
	if err := i.linkDemoClusters(ctx, simulated); err != nil {
		return err
	}
	for _, instance := range simulated.Instances {
		_, err := i.Registry.Add(ctx, api.NewInstance{Name: instance.Name, InstanceChange: api.InstanceChange{
			Title: &instance.Title, URL: &instance.URL, Token: &instance.Token, Cluster: &instance.Cluster,
			ProductionLabel: new(demo.ProductionLabel), ViaAgent: new(i.Index.Links()[instance.Cluster].TokenHash != ""),
		}})
		if err == nil {
			err = i.mapDemo(ctx, instance.Name)
		}
		if err != nil {
			return err
		}
	}
	i.reconcileDemo(simulated)
	return nil
}

// mapDemo maps the labelled destinations, and leaves the others for the console to ask about.
func (i *installation) mapDemo(ctx context.Context, instance string) error {
	connection, err := i.Registry.Connection(instance)
	if err != nil {
		return err
	}
	destinations, err := connection.Clusters(ctx)
	for _, destination := range destinations {
		if err != nil || len(destination.Labels) == 0 || destination.Server == fleet.InClusterServer {
			continue
		}
		err = i.Store.AddCluster(ctx, destination.Name, fleet.ClassUnclassified)
		if err == nil || fleet.CodeOf(err) == fleet.Conflict {
			err = i.Store.Map(ctx, instance, destination, destination.Name)
		}
	}
	return err
}

// leaveDemo switches to the real data, and returns a session there.
func (s *Server) leaveDemo(ctx context.Context) (string, error) {
	s.switching.Lock()
	defer s.switching.Unlock()
	if simulated := s.current.Load(); simulated.LeaveDemo != nil {
		next, err := s.openReal(ctx)
		if err != nil {
			return "", fleet.Errorf(fleet.Conflict, "The real data cannot be opened: %s", err)
		}
		s.current.Store(next)
		simulated.close()
	}
	i := s.current.Load()
	return i.Auth.StartSession(context.WithoutCancel(ctx), i.Auth.Admin())
}
