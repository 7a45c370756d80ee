package operate_test

import (
	"cmp"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
)

type body = map[string]any

type rig struct {
	*Argosy
	argo *Argo
	t    *testing.T
}

func start(t *testing.T, apps ...sim.Application) rig {
	t.Helper()
	t.Parallel()
	r := rig{Start(t), StartArgo(t, sim.Options{}), t}
	r.argo.Add(apps...)
	r.Connect("eu", r.argo, sim.Operator)
	return r
}

func (r rig) try(ref, action string, in any) error {
	return r.Do(r.t.Context(), http.MethodPost, r.Path(ref)+"/"+action, nil, in, nil)
}

// finish starts a sync or rollback, and waits for its verdict.
func (r rig) finish(ref, action string, in any) api.Progress {
	r.t.Helper()
	id := Must[api.Progress](r.Argosy, http.MethodPost, r.Path(ref)+"/"+action, in).Action.ID
	return Eventually(r.t, "a verdict", func() (api.Progress, bool) {
		progress := Get[api.Progress](r.Argosy, "/actions/"+id+"?settleSeconds=0")
		return progress, progress.State != fleet.VerdictWaiting
	})
}

// release has auto-sync deploy a new commit.
func (r rig) release(ref, tag string) {
	r.t.Helper()
	revision := r.argo.Release(ref, tag)
	r.AwaitService(ref, func(s *fleet.Service) bool { return s.Judge(revision, fleet.Wait{}).State == fleet.VerdictSucceeded })
}

func (r rig) history(ref string) string {
	var words []string
	for _, run := range r.Runs(ref) {
		words = append(words, fmt.Sprintf("%d:%s:%s:%s", run.Number, run.Kind, run.Result(), run.Actor))
	}
	return strings.Join(words, " ")
}

func TestAFailedHookOutlivesLaterSyncsAndTheApplication(t *testing.T) {
	r := start(t, sim.App("web"))
	r.argo.Push("web", "Migrate", func(w *sim.Workload) { w.Cause = sim.HookFails })
	if failed := r.finish("web", "sync", body{"reason": "ship it"}); failed.State != fleet.VerdictFailed || failed.Run.Failures[0].Hook != "PreSync" {
		t.Fatalf("got %+v", failed)
	}
	r.argo.Release("web", "2.0.0")
	r.finish("web", "sync", body{"dryRun": true})
	if mended := r.finish("web", "sync", nil); mended.State != fleet.VerdictSucceeded || mended.Run.SecondsToHealthy == nil {
		t.Fatalf("got %+v", mended)
	}
	if info := r.argo.Get("web").Status.OperationState.Operation.Info[0]; info != (sim.Info{Name: "Requested by", Value: "admin"}) {
		t.Errorf("Argo CD was told %+v", info)
	}
	Eventually(t, "the commit", func() (*fleet.Commit, bool) {
		commit := r.Runs("web")[2].Commit()
		return commit, commit != nil && commit.Subject == "Migrate"
	})
	r.argo.Delete("web")
	r.AwaitNames("", "")
	r.Restart()
	if got := r.history("web"); !strings.HasPrefix(got, "4:sync:success:admin 3:sync:dry-run:admin 2:sync:failed:admin 1:sync:success:") || r.Runs("web")[2].Reason != "ship it" {
		t.Errorf("got %s", got)
	}
}

func TestCancelNamesTheNamespaceAndSparesANewerRun(t *testing.T) {
	other := sim.App("web")
	other.Metadata.Namespace, other.Spec.Source.Path = "team-a", "other"
	r := start(t, sim.App("web"), other)
	const ref = "team-a/web"
	r.argo.Push(ref, "Hang", func(w *sim.Workload) { w.Cause = sim.HookHangs })
	await := func(number int, status fleet.Status) {
		r.AwaitService(ref, func(s *fleet.Service) bool {
			return s.LastOperation.Number == number && s.LastOperation.Status == status
		})
	}
	r.argo.Sync(ref, "ci")
	await(2, fleet.Running)
	Refused(t, r.try(ref, "sync", nil), fleet.Conflict, "another operation")
	Refused(t, r.try("argocd/web", "cancel", nil), fleet.Conflict, "nothing to cancel")
	if err := r.try(ref, "cancel", body{"run": 2}); err != nil {
		t.Fatal(err)
	}
	await(2, fleet.Failed)
	r.argo.Sync(ref, "ci")
	await(3, fleet.Running)
	Refused(t, r.try(ref, "cancel", body{"run": 2}), fleet.Conflict, "already ended")
	if runs := r.Runs(ref); runs[0].Phase != "Running" || !runs[1].Cancelled || runs[1].Status != fleet.Failed {
		t.Errorf("got %+v", runs)
	}
}

func TestRefusalsArePlainAndAudited(t *testing.T) {
	two := sim.App("two")
	two.Spec.Sources, two.Spec.Source = []sim.Source{*two.Spec.Source, {RepoURL: sim.Repository, Path: "second", TargetRevision: "main"}}, nil
	r := start(t, sim.App("web"), two)
	Refused(t, r.try("web", "sync", body{"prune": true}), fleet.Unconfirmed, "Pruning")
	Refused(t, r.try("web", "sync", body{"force": true}), fleet.Unconfirmed, "Force")
	Refused(t, r.try("two", "sync", body{"revision": "main"}), fleet.Invalid, "a revision for each")
	Refused(t, r.try("web", "sync", body{"resources": []body{{"kind": "Deployment", "name": "nope"}}}), fleet.NotFound, "no resource")
	Must[any](r.Argosy, http.MethodPatch, "/clusters/eu", body{"production": true})
	Refused(t, r.try("web", "sync", nil), fleet.Unconfirmed, "production")
	if n := r.argo.Requests("*/sync"); n != 0 {
		t.Errorf("%d syncs were sent", n)
	}
	yes := body{"confirm": true}
	Refused(t, r.try("web", "sync", body{"confirm": true, "revision": "nope"}), fleet.Conflict, "cannot find that revision")
	r.argo.SetSyncWindow("default", true)
	Refused(t, r.try("web", "sync", yes), fleet.Conflict, "sync window")
	r.argo.SetSyncWindow("default", false)
	r.argo.SetPolicy(sim.Operator, "p, operator, applications, get, */*, allow")
	const policy = "p, operator, applications, sync, */*, allow"
	Refused(t, r.try("web", "sync", yes), fleet.Forbidden, policy)
	r.Refresh("eu")
	if can := Get[api.Abilities](r.Argosy, r.Path("web")+"/abilities"); can.Sync.Allowed || can.Sync.Policy != policy || can.PauseOutlook.Holds != "no" {
		t.Errorf("got %+v", can)
	}
	if refused := Get[api.Page[fleet.AuditEntry]](r.Argosy, "/audit?action=sync&result=refused"); refused.Total != 8 || refused.Items[0].Target != "eu/argocd/web" {
		t.Errorf("got %+v", refused)
	}
}

func TestAReadOnlyInstanceRefusesEveryWrite(t *testing.T) {
	r := start(t, sim.App("web").WithAutoSync())
	Must[any](r.Argosy, http.MethodPatch, "/instances/eu", api.InstanceChange{ReadOnly: new(true)})
	for _, action := range []string{"sync", "rollback", "cancel", "pause", "resume", "refresh"} {
		Refused(t, r.try("web", action, nil), fleet.Forbidden, "read-only")
	}
	Refused(t, r.try("web", "resource-actions", body{"action": "restart", "resource": body{"kind": "Deployment", "name": "web"}}), fleet.Forbidden, "read-only")
	// Only the tree may have been read, in the search for problems.
	for _, path := range []string{"", "/sync", "/rollback", "/operation", "/spec", "/resource/actions*"} {
		if n := r.argo.Requests(sim.ListPath + "/web" + path); n != 0 {
			t.Errorf("%d requests were sent to %q", n, path)
		}
	}
}

func TestALostReplyIsNeverResent(t *testing.T) {
	r := start(t, sim.App("web"))
	r.argo.Inject(sim.Fault{Path: "*/sync", Lose: true})
	Refused(t, r.try("web", "sync", nil), fleet.Unavailable, "outcome is unknown")
	r.AwaitService("web", func(s *fleet.Service) bool { return s.LastOperation.Number == 2 })
	if n, actor := r.argo.Requests("*/sync"), r.Runs("web")[0].Actor; n != 1 || actor != "admin" {
		t.Errorf("%d syncs, by %s", n, actor)
	}
}

func TestRollbackPausesAndResumeRestoresExactly(t *testing.T) {
	app := sim.App("web").WithAutoSync()
	app.Spec.SyncPolicy.Automated, app.Spec.SyncPolicy.SyncOptions = &sim.Automated{SelfHeal: true, AllowEmpty: true, Enabled: new(true)}, []string{"CreateNamespace=true"}
	r := start(t, app)
	policy := r.argo.Get("web").Spec.SyncPolicy
	Refused(t, r.try("web", "rollback", nil), fleet.Conflict, "no earlier deployment")
	r.release("web", "2.0.0")
	r.finish("web", "sync", nil) // the same revision again, which the default must pass over
	Refused(t, r.try("web", "rollback", nil), fleet.Conflict, "would undo a rollback")

	mend := r.argo.Inject(sim.Fault{Path: "*/rollback", Status: 400, Body: `{"message":"not today"}`})
	Refused(t, r.try("web", "rollback", body{"pauseAutoSync": true}), fleet.Conflict, "not today", "as it was")
	if got := r.argo.Get("web").Spec.SyncPolicy; !reflect.DeepEqual(got, policy) || r.Names("flag=paused") != "" {
		t.Fatalf("after a refusal: %+v", got)
	}
	mend()

	back := r.finish("web", "rollback", body{"pauseAutoSync": true, "reason": "errors"})
	if first := r.Runs("web")[3]; back.State != fleet.VerdictSucceeded || back.Run.Kind != fleet.KindRollback || back.Run.Actor != "admin" || back.Run.Revision != first.Revision {
		t.Fatalf("got %+v", back.Run)
	}
	r.Restart()
	if paused := Get[api.Overview](r.Argosy, "/overview").Paused.Items; len(paused) != 1 || paused[0].Pause.Actor != "admin" || paused[0].Pause.Overridden || paused[0].AutoSync {
		t.Fatalf("got %+v", paused)
	}
	if err := cmp.Or(r.try("web", "pause", nil), r.try("web", "resume", nil)); err != nil {
		t.Fatal(err)
	}
	if got := r.argo.Get("web").Spec.SyncPolicy; !reflect.DeepEqual(got, policy) || r.Names("flag=paused") != "" {
		t.Errorf("after resume: %+v", got.Automated)
	}
	Refused(t, r.try("web", "resume", nil), fleet.Conflict, "has not paused")
}

func TestAPauseThatAnApplicationSetUndoesIsForetoldAndNoticed(t *testing.T) {
	r := start(t, sim.App("undone").WithAutoSync().OwnedBy("strict"), sim.App("held").WithAutoSync().OwnedBy("lenient"))
	r.argo.SetApplicationSet(sim.ApplicationSet{Name: "lenient", IgnoreSyncPolicy: true})
	r.argo.AddPolicy(sim.Operator, "p, operator, applicationsets, get, */*, allow")
	for name, want := range map[string]string{"undone": "no", "held": "yes"} {
		if outlook := Get[api.Abilities](r.Argosy, r.Path(name)+"/abilities").PauseOutlook; outlook.Holds != want || (want == "no") != strings.Contains(outlook.Remedy, "owners") {
			t.Errorf("%s: %+v", name, outlook)
		}
	}
	Refused(t, r.try("undone", "pause", nil), fleet.Conflict, "The ApplicationSet strict will turn auto-sync on again")
	if err := r.try("undone", "pause", body{"anyway": true}); err != nil {
		t.Fatal(err)
	}
	r.AwaitService("undone", func(s *fleet.Service) bool { return s.Pause != nil && s.Pause.Overridden })
}

func TestARunThatArgoCDNoLongerHoldsIsOfferedAsASync(t *testing.T) {
	r := start(t, sim.App("web"))
	r.argo.Release("web", "2.0.0")
	r.finish("web", "sync", nil)
	r.argo.Update("web", func(app *sim.Application) { app.Status.History = app.Status.History[1:] })
	Refused(t, r.try("web", "rollback", body{"to": 1}), fleet.Conflict, "no longer holds run 1", "runs hooks")
}

func TestActionsWorkWhileTheWatchIsDown(t *testing.T) {
	r := start(t, sim.App("web"))
	Must[any](r.Argosy, http.MethodPatch, "/instances/eu", body{"refreshIntervalSeconds": 3600})
	r.argo.Inject(sim.Fault{Path: sim.WatchPath, Status: http.StatusBadGateway})
	r.argo.DropWatches()
	Eventually(t, "no watch", func() (fleet.Instance, bool) {
		instance := r.Refresh("eu")
		return instance, !instance.Watching
	})
	if progress := r.finish("web", "sync", nil); progress.State != fleet.VerdictSucceeded {
		t.Errorf("got %+v", progress)
	}
}
