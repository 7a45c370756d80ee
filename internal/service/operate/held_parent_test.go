package operate_test

import (
	"net/http"
	"strings"
	"testing"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
)

func TestSyncingAParentThatIsHeldBackAsksAndABatchSkipsIt(t *testing.T) {
	r := start(t)
	parent, children := sim.App("parent").WithAutoSync(), []sim.Application{sim.App("child").WithAutoSync()}
	r.argo.Commit(sim.Commit{Source: *parent.Spec.Source, Workload: sim.Workload{Children: children}})
	r.argo.Add(parent)
	r.Refresh("eu")
	Must[fleet.Service](r.Argosy, http.MethodPost, r.Path("child")+"/pause", body{"pauseOwners": true})

	plan := Must[api.Plan](r.Argosy, http.MethodPost, r.Path("parent")+"/plans/sync", body{})
	if !strings.Contains(plan.Confirmation, "may undo") {
		t.Errorf("the plan asks only %q", plan.Confirmation)
	}
	for include, want := range map[bool]string{false: fleet.StateSkipped, true: fleet.StatePlanned} {
		request := body{"kind": "sync", "services": []string{"parent"}, "includePaused": include}
		batch := Must[fleet.Batch](r.Argosy, http.MethodPost, "/batch-plans", request)
		if batch.Steps[0].State != want || (len(batch.Warnings) == 1) != include {
			t.Errorf("with includePaused %t: %+v", include, batch)
		}
	}
}
