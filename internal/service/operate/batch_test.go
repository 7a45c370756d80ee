package operate_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
)

func steps(batch *fleet.Batch) string {
	var words []string
	for _, step := range batch.Steps {
		words = append(words, step.Wave+":"+step.Service.Name+":"+step.State)
	}
	return strings.Join(words, " ")
}

func (r rig) awaitBatch(id string, enough func(*fleet.Batch) bool) *fleet.Batch {
	r.t.Helper()
	return Eventually(r.t, "the batch", func() (*fleet.Batch, bool) {
		batch := Get[*fleet.Batch](r.Argosy, "/batches/"+id)
		return batch, enough(batch)
	})
}

func TestABatchGoesInWavesAndStopsAtTheFirstFailure(t *testing.T) {
	live := sim.App("a-live").OwnedBy("rolling")
	live.Spec.Destination = sim.Destination{Name: "unclassified", Namespace: "shop"}
	r := start(t, live, sim.App("b"), sim.App("c-bad"), sim.App("d"))
	r.argo.SetApplicationSet(sim.ApplicationSet{Name: "rolling", RollingSync: true})
	r.argo.AddPolicy(sim.Operator, "p, operator, applicationsets, get, */*, allow")
	r.argo.Push("c-bad", "Crash", func(w *sim.Workload) { w.Cause = sim.CrashLoop })

	request := body{"kind": "sync", "settleSeconds": 0, "filter": body{}, "canary": 1, "concurrency": 2}
	Refused(t, r.Do(t.Context(), http.MethodPost, "/batches", nil, request, nil), fleet.Invalid, "Name the services")
	request["all"] = true
	plan := Must[*fleet.Batch](r.Argosy, http.MethodPost, "/batch-plans", request)
	if steps(plan) != "canary:b:planned staging:c-bad:planned staging:d:planned production:a-live:planned" || !strings.Contains(fmt.Sprint(plan.Warnings), "bypasses the RollingSync") {
		t.Fatalf("got %s, %v", steps(plan), plan.Warnings)
	}
	wide := Must[*fleet.Batch](r.Argosy, http.MethodPost, "/batch-plans", body{"kind": "sync", "settleSeconds": 0, "all": true, "canary": 4})
	if steps(wide) != "canary:b:planned canary:c-bad:planned canary:d:planned production:a-live:planned" {
		t.Errorf("a canary wider than staging gave %s", steps(wide))
	}
	Refused(t, r.Do(t.Context(), http.MethodPost, "/batches", nil, request, nil), fleet.Unconfirmed, "1 service in production")
	request["confirm"] = true
	batch := r.awaitBatch(Must[fleet.Batch](r.Argosy, http.MethodPost, "/batches", request).ID, (*fleet.Batch).Ended)
	if steps(batch) != "canary:b:succeeded staging:c-bad:failed staging:d:succeeded production:a-live:not-run" || batch.State != fleet.StateFailed || r.argo.Requests("*/sync") != 3 {
		t.Errorf("got %s: %s", batch.State, steps(batch))
	}
}

func TestARestartReportsWhereABatchStoppedAndRepeatsNothing(t *testing.T) {
	r := start(t, sim.App("a"), sim.App("b-slow"), sim.App("c"))
	r.argo.Push("b-slow", "Hang", func(w *sim.Workload) { w.Cause = sim.HookHangs })
	id := Must[fleet.Batch](r.Argosy, http.MethodPost, "/batches", body{"kind": "sync", "settleSeconds": 0, "all": true, "concurrency": 1}).ID
	r.awaitBatch(id, func(batch *fleet.Batch) bool { return batch.Steps[1].RunNumber != 0 })
	r.Restart()
	batch := r.awaitBatch(id, (*fleet.Batch).Ended)
	if steps(batch) != "staging:a:succeeded staging:b-slow:interrupted staging:c:not-run" || batch.State != fleet.StateInterrupted || r.argo.Requests("*/sync") != 2 {
		t.Errorf("got %s: %s", batch.State, steps(batch))
	}
}

func TestABatchSkipsWhatItDoesNotApplyTo(t *testing.T) {
	r := start(t, sim.App("auto").WithAutoSync(), sim.App("manual"))
	r.release("auto", "2.0.0")
	for _, request := range []body{{"kind": "rollback", "settleSeconds": 0, "pauseAutoSync": true}, {"kind": "resume"}, {"kind": "pause"}} {
		request["services"] = []string{"manual", "auto", "eu/argocd/auto"}
		batch := r.awaitBatch(Must[fleet.Batch](r.Argosy, http.MethodPost, "/batches", request).ID, (*fleet.Batch).Ended)
		if steps(batch) != "staging:auto:succeeded staging:manual:skipped" {
			t.Errorf("%v: %+v", request, batch.Steps)
		}
	}
}
