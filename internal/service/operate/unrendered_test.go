package operate_test

import (
	"net/http"
	"testing"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
)

func TestARollbackThatNobodyWaitsForBecomesHealthyWhileGitIsBroken(t *testing.T) {
	r := start(t, sim.App("web").WithAutoSync())
	r.release("web", "2.0.0")
	r.argo.Push("web", "Break it", func(w *sim.Workload) { w.Cause = sim.RenderError })
	Must[api.Progress](r.Argosy, http.MethodPost, r.Path("web")+"/rollback", body{"pauseAutoSync": true, "confirm": true})
	Eventually(t, "the rollback to be healthy", func() (api.ServiceRun, bool) {
		run := r.Runs("web")[0]
		return run, run.Kind == fleet.KindRollback && run.HealthAfter == fleet.Healthy
	})
}
