package operate_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
	"argosy.example/argosy/internal/service/operate"
)

// inWorld runs a test in simulated time.
func inWorld(t *testing.T, apps []sim.Application, test func(*testing.T, *world)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { test(t, newWorld(t, func(argo *sim.Server) { argo.Add(apps...) })) })
}

func autoSynced(name string) []sim.Application {
	return []sim.Application{sim.App(name).WithAutoSync()}
}

func (w *world) deploy(name, tag string, cause sim.Cause) (revision string) {
	revision = w.argo.Push(name, "Release", func(load *sim.Workload) { load.Image, load.Cause = "shop:"+tag, cause })
	if !w.service(name).AutoSync {
		w.argo.Sync(name, "ci")
	}
	time.Sleep(time.Minute)
	return revision
}

func (w *world) planRollback(name string, to int) api.Plan {
	w.t.Helper()
	plan, err := w.PlanRollback(w.t.Context(), w.service(name), api.RollbackRequest{Intent: by("ann"), To: to, PauseAutoSync: true})
	w.must(err)
	return plan
}

func (w *world) rollBack(name string) {
	w.t.Helper()
	action, _, err := w.Rollback(w.t.Context(), w.service(name), api.RollbackRequest{Intent: by("bob"), PauseAutoSync: true})
	w.must(err)
	if verdict := w.verdict(action); verdict.State != fleet.VerdictSucceeded {
		w.t.Fatal(verdict)
	}
}

func (w *world) judge(name, revision string, settle time.Duration) fleet.Verdict {
	w.t.Helper()
	verdicts, err := w.Verdicts(w.t.Context(), fleet.Everything, api.VerdictRequest{Services: []fleet.ServiceKey{w.service(name).ServiceKey}, Revision: revision}, settle)
	w.must(err)
	return verdicts[0].Verdict
}

func TestTheRollbackTargetGoesBySettingsAndByHowEachDeploymentFared(t *testing.T) {
	inWorld(t, autoSynced("web"), func(t *testing.T, w *world) {
		for _, tag := range []string{"v8", "v9"} {
			w.argo.SetParameter("web", "image.tag", tag)
			time.Sleep(time.Minute)
		}
		if plan := w.planRollback("web", 0); plan.To != 2 || !strings.Contains(fmt.Sprint(plan.Steps), "helm.parameters.image.tag=v8") {
			t.Errorf("among runs of one revision: %+v", plan)
		}
		w.deploy("web", "4", sim.CrashLoop)
		w.deploy("web", "5", sim.CrashNoProbe)
		plan := w.planRollback("web", 0)
		var fared []string
		for _, c := range plan.Candidates {
			fared = append(fared, fmt.Sprint(c.Run.Number, c.Fared))
		}
		if plan.To != 3 || fmt.Sprint(fared) != "[5bad 4bad 3good 2good 1good]" {
			t.Errorf("after two bad releases it goes to %d, of %v", plan.To, fared)
		}
		w.rollBack("web")
		if again := w.planRollback("web", 0).Obstacle; again == nil || !strings.Contains(again.Message, "already rolled back") || again.Remedies[0] != api.RemedyTo {
			t.Errorf("a second rollback: %+v", again)
		}
		if warnings := w.planRollback("web", 4).Warnings; !strings.Contains(fmt.Sprint(warnings), "Run 4 was a bad deployment") {
			t.Errorf("choosing a bad one: %q", warnings)
		}
	})
}

func TestAServiceThatIsPausedAfterARollbackIsNotSyncedUnasked(t *testing.T) {
	inWorld(t, append(autoSynced("web"), sim.App("other")), func(t *testing.T, w *world) {
		w.deploy("web", "2", sim.CrashLoop)
		w.rollBack("web")
		_, err := w.Sync(t.Context(), w.service("web"), api.SyncRequest{Intent: api.Intent{Actor: "ann"}})
		Refused(t, err, fleet.Unconfirmed, "bob rolled it back in run 3", "Its target is still what run 2 deployed")
		request := api.BatchRequest{Intent: by("ann"), All: true, BatchOptions: fleet.BatchOptions{Kind: fleet.KindSync}}
		for _, want := range []string{"staging:other:planned staging:web:skipped", "staging:other:planned staging:web:planned"} {
			if plan, err := w.PlanBatch(t.Context(), request); err != nil || steps(plan) != want {
				t.Errorf("got %s, %v", steps(plan), err)
			}
			request.IncludePaused = true
		}
	})
}

func TestAPlanThatIsNoLongerTrueIsRefusedWithTheNewOne(t *testing.T) {
	inWorld(t, []sim.Application{sim.App("web")}, func(t *testing.T, w *world) {
		w.deploy("web", "2", "")
		intent := by("ann")
		intent.Plan = w.planRollback("web", 0).ID
		w.deploy("web", "3", "")
		_, _, err := w.Rollback(t.Context(), w.service("web"), api.RollbackRequest{Intent: intent})
		if refused, ok := errors.AsType[*api.PlanError](err); !ok || refused.Plan.To != 2 || len(w.takeStarted()) > 0 {
			t.Errorf("got %v", err)
		}
	})
}

func TestTheSameKeyMakesOneRequest(t *testing.T) {
	inWorld(t, []sim.Application{sim.App("web")}, func(t *testing.T, w *world) {
		intent := by("ann")
		intent.IdempotencyKey = "click"
		click := func(request string) (*fleet.Action, bool, error) {
			return operate.Once(t.Context(), w.Operator, intent, request, func() (*fleet.Action, error) {
				return w.Sync(t.Context(), w.service("web"), api.SyncRequest{Intent: intent})
			})
		}
		w.argo.SetSyncWindow("default", true)
		_, _, err := click("sync")
		Refused(t, err, fleet.Conflict, "deny window")
		w.argo.SetSyncWindow("default", false)

		var ids [3]string
		var clicks sync.WaitGroup
		for i := range ids {
			clicks.Go(func() {
				if action, _, err := click("sync"); err == nil {
					ids[i] = action.ID
				}
			})
		}
		clicks.Wait()
		if started := w.takeStarted(); len(started) != 1 || ids[0] == "" || len(slices.Compact(ids[:])) != 1 {
			t.Errorf("three clicks started %q, and got %q", started, ids)
		}
		_, _, err = click("sync with prune")
		Refused(t, err, fleet.Conflict, "another request")
	})
}

func TestOwnersAreHeldBackOnlyWithTheRightsToThem(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, func(argo *sim.Server) {
			root, web := sim.App("root").WithAutoSync(), sim.App("web").WithAutoSync().OwnedBy("shops")
			web.Spec.Destination.Namespace = "team"
			argo.Commit(sim.Commit{Source: *root.Spec.Source, Workload: sim.Workload{Sets: []sim.ApplicationSet{{Name: "shops"}}}})
			argo.Add(root, web)
		})
		request := api.PauseRequest{Intent: by("ann"), PauseOptions: api.PauseOptions{PauseOwners: true}}
		limited := fleet.APIToken{Role: "operator", Limit: fleet.Limit{Namespaces: []string{"team"}}}
		request.Scope = limited.Caller().Scope(fleet.RightOperate)
		Refused(t, w.Pause(t.Context(), w.service("web"), request), fleet.Conflict, "You may not operate root")

		request.Scope = fleet.Everything
		w.argo.SetPolicy(sim.Operator, "p, operator, applications, *, */*, allow", "p, operator, applicationsets, get, */*, allow")
		Refused(t, w.Pause(t.Context(), w.service("web"), request), fleet.Conflict, "p, operator, applicationsets, update, default/shops, allow")

		// A refusal halfway leaves nothing paused.
		w.argo.AddPolicy(sim.Operator, "p, operator, applicationsets, *, */*, allow")
		w.argo.Inject(sim.Fault{Path: "*/web/spec", Status: 400, Body: `{"message":"not today"}`})
		Refused(t, w.Pause(t.Context(), w.service("web"), request), fleet.Conflict, "not today", "as it was")
		if root := w.service("root"); !root.AutoSync || root.Pause != nil || w.service("web").Pause != nil || len(w.argo.GetApplicationSet("shops").Ignore) > 0 {
			t.Errorf("the parent has %+v, and the set %+v", root.Pause, w.argo.GetApplicationSet("shops"))
		}
	})
}

func TestAPauseEndsWithItsApplication(t *testing.T) {
	inWorld(t, autoSynced("shop"), func(t *testing.T, w *world) {
		w.must(w.Pause(t.Context(), w.service("shop"), api.PauseRequest{Intent: by("ann")}))
		w.argo.Delete("shop")
		w.argo.Add(sim.App("shop"))
		time.Sleep(time.Minute)
		Refused(t, w.Resume(t.Context(), w.service("shop"), by("ann")), fleet.Conflict, "has not paused")
		if shop := w.service("shop"); shop.Pause != nil || shop.AutoSync {
			t.Errorf("the new application has %+v", shop.Pause)
		}
	})
}

func manyApps(n int) (apps []sim.Application) {
	for i := range n {
		apps = append(apps, sim.App(fmt.Sprint("app", i)))
	}
	return apps
}

func TestABatchWaitsForTheDatabaseWhereverItFails(t *testing.T) {
	inWorld(t, manyApps(3), func(t *testing.T, w *world) {
		for calls := 0; calls < 40; calls += 3 {
			options := fleet.BatchOptions{Kind: fleet.KindSync, Concurrency: 1, Canary: 1, SettleSeconds: new(0)}
			batch, err := w.StartBatch(t.Context(), api.BatchRequest{Intent: by("ann"), All: true, BatchOptions: options})
			w.must(err)
			w.db.failAfter(calls, 20*time.Second)
			if calls%2 == 1 { // on PostgreSQL, so long an outage costs the lease too
				time.Sleep(15 * time.Second)
				w.stopBatches()
				w.runBatches()
			}
			batch = w.batchEnd(batch.ID)
			if started := w.takeStarted(); batch.State != fleet.StateSucceeded || strings.Count(steps(batch), "succeeded") != 3 || len(started) != 3 {
				t.Errorf("failing after %d calls: %s, %s, with %d syncs", calls, batch.State, steps(batch), len(started))
			}
		}
		if w.db.failures.Load() == 0 {
			t.Error("the database never failed")
		}
	})
}

func TestProductionWaitsForStagingToStillBeWell(t *testing.T) {
	live := sim.App("live")
	live.Spec.Destination = sim.Destination{Name: "unclassified", Namespace: "shop"}
	inWorld(t, append(manyApps(2), live), func(t *testing.T, w *world) {
		options := fleet.BatchOptions{Kind: fleet.KindSync, Concurrency: 1}
		batch, err := w.StartBatch(t.Context(), api.BatchRequest{Intent: by("ann"), All: true, BatchOptions: options})
		w.must(err)
		for !strings.Contains(steps(batch), "app0:succeeded") {
			time.Sleep(time.Second)
			batch, _ = w.Batch(t.Context(), fleet.Everything, batch.ID)
		}
		w.argo.Fail("app0", sim.CrashLoop)
		batch = w.batchEnd(batch.ID)
		if steps(batch) != "staging:app0:failed staging:app1:succeeded production:live:not-run" || !strings.Contains(batch.Message, "when the next wave was due") {
			t.Errorf("%s: %s", steps(batch), batch.Message)
		}
	})
}

func TestABatchKeepsToItsRevisionWhenGitMovesOn(t *testing.T) {
	inWorld(t, manyApps(2), func(t *testing.T, w *world) {
		planned := w.argo.Release("app1", "2")
		options := fleet.BatchOptions{Kind: fleet.KindSync, Concurrency: 1}
		batch, err := w.StartBatch(t.Context(), api.BatchRequest{Intent: by("ann"), All: true, BatchOptions: options})
		w.must(err)
		time.Sleep(2 * time.Second)
		w.argo.Release("app1", "3")
		batch = w.batchEnd(batch.ID)
		if started := w.takeStarted(); batch.State != fleet.StateSucceeded || !slices.Equal(started, []string{"app0 " + planned, "app1 " + planned}) {
			t.Errorf("%s, having started %q where %s was planned", batch.State, started, planned)
		}
	})
}

func TestAWaitNeedsHealthToHoldFromWhenItBegan(t *testing.T) {
	inWorld(t, []sim.Application{sim.App("web").WithAutoSync(), sim.App("other")}, func(t *testing.T, w *world) {
		await := func(revision string) (fleet.Verdict, time.Duration) {
			for began := time.Now(); ; time.Sleep(100 * time.Millisecond) {
				if verdict := w.judge("web", revision, fleet.DefaultSettle); verdict.State != fleet.VerdictWaiting || time.Since(began) > time.Minute {
					return verdict, time.Since(began)
				}
			}
		}
		good := w.argo.Release("web", "2")
		if verdict, took := await(good); verdict.State != fleet.VerdictSucceeded || took < fleet.DefaultSettle {
			t.Errorf("a new release: %v after %s", verdict, took)
		}
		w.argo.Release("other", "2")
		w.argo.Refresh("web")
		time.Sleep(time.Second)
		if verdict, took := await(good); w.service("web").TargetVersion == good || verdict.State != fleet.VerdictSucceeded || took > 0 {
			t.Errorf("after an unrelated commit: %v after %s", verdict, took)
		}
		crashing := w.argo.Push("web", "Crash", func(load *sim.Workload) { load.Image, load.Cause = "shop:3", sim.CrashNoProbe })
		if verdict, _ := await(crashing); verdict.State != fleet.VerdictFailed || !strings.Contains(verdict.Message, "exit code") {
			t.Errorf("a release that crashes with no probe: %v", verdict)
		}
	})
}

func TestAWaitTakesADryCommit(t *testing.T) {
	inWorld(t, []sim.Application{sim.App("web").WithAutoSync().WithHydrator()}, func(t *testing.T, w *world) {
		dry := w.deploy("web", "2", "")
		if verdict := w.judge("web", dry, fleet.DefaultSettle); verdict.State != fleet.VerdictSucceeded || w.service("web").TargetVersion == dry {
			t.Error(verdict)
		}
	})
}

func TestReadersRefreshesAreFewButNeverOlderThanTheirRequest(t *testing.T) {
	inWorld(t, autoSynced("web"), func(t *testing.T, w *world) {
		const app = sim.ListPath + "/web"
		before, began := w.argo.Requests(app), time.Now()
		w.must(w.RefreshSoon(t.Context(), w.service("web")))
		var readers sync.WaitGroup
		for range 20 {
			readers.Go(func() { _ = w.RefreshSoon(t.Context(), w.service("web")) })
		}
		readers.Wait()
		if n := w.argo.Requests(app) - before; n != 2 || time.Since(began) < 5*time.Second {
			t.Errorf("21 requests made %d refreshes in %s", n, time.Since(began))
		}
	})
}

func TestARollbackIsSeenToWorkWhileGitsHeadIsBroken(t *testing.T) {
	inWorld(t, autoSynced("web"), func(t *testing.T, w *world) {
		w.deploy("web", "2", sim.CrashLoop)
		w.deploy("web", "3", sim.RenderError)
		began := time.Now()
		w.rollBack("web")
		if took := time.Since(began); took > 30*time.Second {
			t.Errorf("the verdict took %s", took)
		}
	})
}
