package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/server/servertest"
)

func awaitTimeline(w *world, argosy *servertest.Argosy, action string, status fleet.Status) (fleet.Timeline, string) {
	w.Helper()
	timeline := servertest.Eventually(w, action+" to be "+string(status), func() (fleet.Timeline, bool) {
		latest := servertest.Get[api.List[fleet.Timeline]](argosy, "/clusters/dev/timelines").Items[0]
		return latest, latest.Action == action && latest.Status == status
	})
	var steps []string
	for _, step := range append(timeline.Steps, timeline.Arrival...) {
		steps = append(steps, strings.Join(strings.Fields(fmt.Sprint(step.Stage, " ", step.Status, " ", strings.Join(step.Output, "|"))), " "))
	}
	return timeline, strings.Join(steps, ", ")
}

func TestAClustersWayIsReported(t *testing.T) {
	w := newWorld(t, files{"workflows/w.yaml": jobs("seed: echo the key is $SEED_TOKEN")})
	argosy, argo, registry := servertest.Start(t), servertest.StartArgo(t, sim.Options{}), startArgoCD(w)
	argosy.Connect("hub", argo, sim.Operator)
	w.env = append(w.env, "ARGOSY_URL="+argosy.URL, "ARGOSY_TOKEN="+servertest.AdminToken, "ARGOCD_AUTH_TOKEN=argocd-token", "SEED_TOKEN=very-secret-value")
	definition := []string{"production: true", "region: north-1", "workflows: {onCreate: [w]}", "argocd: {server: " + registry.server.URL + ", insecure: true, labels: {tier: low}}"}
	w.push(files{"clusters/dev.yaml": cluster("dev", definition...)})

	w.sh(w.dir, "touch fail-seed")
	w.argosy(1, "reconcile")
	if failed, _ := awaitTimeline(w, argosy, "create", fleet.Failed); !strings.HasPrefix(failed.FailedStep, "onCreate: w / seed") || failed.CommitSubject != "Change" || failed.Commit != w.sh(w.clone, "git rev-parse HEAD") {
		t.Errorf("got %+v", failed)
	}

	w.argosy(0, "cluster", "timeline", "dev").says("create: failed", "w / seed")

	w.sh(w.dir, "rm fail-seed")
	w.argosy(0, "reconcile").hides("not reported")
	argo.AddCluster(sim.Cluster{Name: "dev-by-another-name", Server: registry.server.URL})
	app := sim.App("web")
	app.Spec.Destination = sim.Destination{Server: registry.server.URL, Namespace: "shop"}
	argo.Add(app)
	_, steps := awaitTimeline(w, argosy, "create", fleet.Success)
	if want := "onCreate success, onCreate success the key is ***, register success, applications success, healthy success"; steps != want {
		t.Errorf("\n got %s\nwant %s", steps, want)
	}
	if got := servertest.Get[fleet.Cluster](argosy, "/clusters/dev"); !got.Production || got.Services != 1 || got.Region != "north-1" || got.Timeline.Action != "create" {
		t.Errorf("got %+v", got)
	}
	w.argosy(0, "reconcile")
	if n := servertest.Get[api.List[fleet.Timeline]](argosy, "/clusters/dev/timelines").Total; n != 2 {
		t.Errorf("%d timelines after a run that had nothing to do, want 2", n)
	}

	w.push(files{"clusters/dev.yaml": cluster("dev", append(definition, "delete: true")...)})
	w.argosy(0, "plan").says("takes down 1 service", "hub/argocd/web")
	w.argosy(0, "reconcile")
	awaitTimeline(w, argosy, "delete", fleet.Pending)
	argo.Delete("web")
	awaitTimeline(w, argosy, "delete", fleet.Success)
	servertest.Eventually(t, "the deleted cluster to be removable", func() (any, bool) {
		err := argosy.Do(t.Context(), http.MethodDelete, "/clusters/dev", nil, nil, nil)
		return err, err == nil
	})
}

func TestAServerThatIsDownFailsNoRun(t *testing.T) {
	w := newWorld(t, files{"clusters/dev.yaml": cluster("dev")})
	argosy := servertest.Start(t)
	argosy.Stop()
	w.env = append(w.env, "ARGOSY_URL="+argosy.URL, "ARGOSY_TOKEN=any-token-at-all")
	w.argosy(0, "reconcile").says("was not reported")
	w.push(files{"clusters/dev.yaml": cluster("dev", "delete: true")})
	w.argosy(0, "plan").says("1 to delete", "are not known")
}
