package demo

import (
	"testing"
	"testing/synctest"
	"time"

	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
)

func TestTheNewClustersApplicationsBecomeHealthy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		argo := sim.New(sim.Options{Pace: time.Second})
		defer argo.Close()
		simulated := &Fleet{world: &world{now: time.Now()}, Instances: []Instance{{Server: argo}}}
		simulated.Reconcile(t.Context(), func(string, fleet.ClusterReport) {})
		time.Sleep(time.Minute)
		if len(argo.Names()) == 0 {
			t.Fatal("the cluster got no application")
		}
		for _, name := range argo.Names() {
			if status := argo.Get(name).Status; status.Health.Status != "Healthy" || status.Sync.Status != "Synced" {
				t.Errorf("%s is %s and %s: %v", name, status.Health.Status, status.Sync.Status, status.Conditions)
			}
		}
	})
}
