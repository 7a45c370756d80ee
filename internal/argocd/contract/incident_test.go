package contract

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"argosy.example/argosy/e2e/real/story"
	"argosy.example/argosy/internal/argocd/sim"
)

func TestIncidentWithABrokenHead(t *testing.T) {
	s, stage := onStage(t)
	path := apps + "/" + stage.add(false)
	first := s.settled(path, 1).at("status.sync.revision").String()
	second := stage.release(2, "")
	s.settled(path, 2)
	broken := stage.release(2, sim.RenderError)
	s.await(path, map[string]string{"status.sync.status": "Unknown", "status.conditions.0.type": "ComparisonError"})

	for revision, want := range map[string]bool{first: false, second: true} {
		manifests := s.get(path + "/manifests?revision=" + revision).at("manifests").items()
		if got := strings.Contains(fmt.Sprint(manifests), `"image":"`+story.Image(2)); got != want || len(manifests) == 0 {
			t.Errorf("at %s, the second image is rendered: %t, in %s", revision, got, manifests)
		}
	}
	s.refused(http.MethodGet, path+"/manifests?revision="+broken, "", http.StatusBadRequest, "Failed to unmarshal")
	s.refused(http.MethodGet, path+"/manifests?revision="+strings.Repeat("f", 40), "", http.StatusInternalServerError, "ffffffff")

	s.refused(http.MethodPatch, path, `{"patchType":"merge","patch":"{}"}`, http.StatusBadRequest, "InvalidSpecError")
	s.refused(http.MethodPut, path+"/spec", s.get(path).at("spec").String(), http.StatusBadRequest, "InvalidSpecError")
	const info = `[{"name":"Runbook","value":"Page the shop team"}]`
	s.putSpec(path, func(spec value) { spec.set(t, "info", info) })
	s.pause(path)
	expect(t, s.get(path), map[string]string{"spec.info": info, "spec.syncPolicy.automated": `{"enabled":false,"prune":true,"selfHeal":true}`})

	s.call(http.MethodPost, path+"/rollback", `{"id":0}`)
	s.await(path, map[string]string{"status.operationState.phase": "Succeeded", "status.history.2.revision": first})
}

func TestIncidentInADenyWindow(t *testing.T) {
	s, stage := onStage(t)
	path := apps + "/" + stage.add(false)
	s.settled(path, 1)
	s.pause(path)
	stage.denySyncs(true)
	s.await(path+"/syncwindows", map[string]string{"canSync": "false", "activeWindows.0.kind": "deny"})
	s.refused(http.MethodPost, path+"/sync", "{}", http.StatusForbidden, "blocked by sync window")
	s.call(http.MethodPost, path+"/rollback", `{"id":0}`)
	s.await(path, map[string]string{
		"status.operationState.phase": "Running", "status.operationState.message": "Sync operation blocked by sync window",
	})
	stage.denySyncs(false)
	s.await(path+"?refresh=normal", map[string]string{"status.operationState.phase": "Succeeded", "status.history.1.id": "1"})
}

func TestIncidentOfSettings(t *testing.T) {
	s, stage := onStage(t)
	path := apps + "/" + stage.add(true)
	first := s.settled(path, 1).at("status.sync.revision").String()
	_, tag, _ := strings.Cut(story.Image(2), ":")
	helm := fmt.Sprintf(`{"parameters":[{"name":"image.tag","value":%q}]}`, tag)
	s.putSpec(path, func(spec value) { spec.at("source").set(t, "helm", helm) })
	expect(t, s.settled(path, 2).at("status"), map[string]string{
		"history.0.source.helm": "null", "history.1.source.helm": helm, "history.1.revision": first, "summary.images": "~:" + tag,
		"operationState.syncResult.source.helm": helm, "operationState.operation.sync.autoHealAttemptsCount": "null",
	})

	s.pause(path)
	s.call(http.MethodPost, path+"/rollback", `{"id":0}`)
	s.await(path, map[string]string{
		"status.history.2.id": "2", "status.history.2.source.helm": "null", "spec.source.helm": helm, "status.sync.status": "OutOfSync",
	})
}

func TestIncidentThatIsNoDeployment(t *testing.T) {
	s, stage := onStage(t)
	path := apps + "/" + stage.add(false)
	first := s.settled(path, 1).at("status.sync.revision").String()

	stage.scaleByHand()
	healed := s.await(path, map[string]string{
		"status.operationState.operation.sync.autoHealAttemptsCount": "1", "operation": "null", "status.sync.status": "Synced",
	})
	expect(t, healed.at("status"), map[string]string{
		"operationState.operation.sync.resources": `[{"group":"apps","kind":"Deployment","name":"web"}]`,
		"operationState.operation.sync.revision":  first, "history.1": "null",
	})

	moved := s.await(path, map[string]string{"status.sync.revision": stage.commitElsewhere()})
	expect(t, moved.at("status"), map[string]string{
		"sync.status": "Synced", "operationState.syncResult.revision": first, "history.1": "null",
	})
}

func TestIncidentOfACrashWithNoProbe(t *testing.T) {
	s, stage := onStage(t)
	path := apps + "/" + stage.add(false)
	namespace := s.settled(path, 1).at("spec.destination.namespace")
	stage.release(2, sim.CrashNoProbe)
	s.settled(path, 2)
	s.await(path+"/resource-tree", map[string]string{"nodes": `~"name":"Restart Count"`})
	s.await(path, map[string]string{"status.health.status": "Progressing"})
	s.await(path, map[string]string{"status.health.status": "Healthy"})

	nodes := s.get(path + "/resource-tree").at("nodes")
	pod := nodes.where("kind", "Pod")
	expect(t, nodes.where("name", pod.at("parentRefs.0.name").String()), map[string]string{"info": `[{"name":"Revision","value":"Rev:2"}]`})
	manifest := s.get(fmt.Sprintf("%s/resource?version=v1&kind=Pod&namespace=%s&resourceName=%s", path, namespace, pod.at("name")))
	ended := parse(t, manifest.at("manifest").String()).at("status.containerStatuses.0.lastState.terminated")
	if at, err := time.Parse(time.RFC3339, ended.at("finishedAt").String()); err != nil || time.Since(at) > story.Patience {
		t.Errorf("the container last ended as %s", ended)
	}
}

func TestIncidentUnderAnApplicationSet(t *testing.T) {
	s, stage := onStage(t)
	name, set, parent := stage.addOwned()
	path, setPath := apps+"/"+name, "/api/v1/applicationsets/"+set
	s.settled(path, 1)
	expect(t, s.get(setPath), map[string]string{"metadata.annotations": "~" + parent + ":argoproj.io/ApplicationSet:"})
	const on = `{"prune":true,"selfHeal":true}`
	s.pause(path)
	s.await(path, map[string]string{"spec.syncPolicy.automated": on})

	ignore := func(application string) string {
		live := s.get(setPath)
		live.at("spec").set(t, "ignoreApplicationDifferences",
			fmt.Sprintf(`[{"name":%q,"jsonPointers":["/spec/syncPolicy/automated/enabled"]}]`, application))
		return fmt.Sprintf(`{"metadata":{"name":%q},"spec":%s}`, set, live.at("spec"))
	}
	s.refused(http.MethodPost, "/api/v1/applicationsets", ignore("another"), http.StatusBadRequest, "use upsert flag")
	s.call(http.MethodPost, "/api/v1/applicationsets?upsert=true", ignore("another"))
	s.pause(path)
	s.await(path, map[string]string{"spec.syncPolicy.automated": on})

	// The rule keeps that one field, and not the policy around it.
	s.call(http.MethodPost, "/api/v1/applicationsets?upsert=true", ignore(name))
	s.putSpec(path, func(spec value) { spec.at("syncPolicy").set(t, "automated", "null") })
	s.await(path, map[string]string{"spec.syncPolicy.automated": on})
	s.putSpec(path, func(spec value) { spec.at("syncPolicy").set(t, "automated", `{"enabled":false}`) })
	s.await(path, map[string]string{"spec.syncPolicy.automated": `{"enabled":false,"prune":true,"selfHeal":true}`})

	// Git has no such list, so the parent's three-way comparison does not see the added one.
	expect(t, s.get(apps+"/"+parent+"?refresh=normal"), map[string]string{
		"status.sync.status": "Synced", "status.operationState.operation.sync.autoHealAttemptsCount": "null",
	})
	expect(t, s.get(setPath), map[string]string{"spec.ignoreApplicationDifferences.0.name": name, "metadata.annotations": "~" + parent})
}

func TestIncidentPatchesASetThroughItsParent(t *testing.T) {
	s, stage := onStage(t)
	name, set, parent := stage.addOwned()
	path, setPath := apps+"/"+name, "/api/v1/applicationsets/"+set
	s.settled(path, 1)
	s.await(apps+"/"+parent+"/resource-tree", map[string]string{"nodes.0.uid": "~-"})
	before := s.get(setPath)
	patch := func(rules string) {
		s.call(http.MethodPost, fmt.Sprintf("%s/%s/resource?group=argoproj.io&version=v1alpha1&kind=ApplicationSet&namespace=%s&resourceName=%s"+
			"&patchType=application/merge-patch%%2Bjson", apps, parent, before.at("metadata.namespace"), set),
			strconv.Quote(`{"spec":{"ignoreApplicationDifferences":`+rules+`}}`))
	}
	const rules = `[{"jsonPointers":["/spec/syncPolicy/automated/enabled"]}]`
	patch(rules)
	s.await(setPath, map[string]string{"spec.ignoreApplicationDifferences": rules})
	s.pause(path)
	patch("null")
	s.await(setPath, map[string]string{"spec": before.at("spec").String()})
	s.await(path, map[string]string{"spec.syncPolicy.automated": `{"prune":true,"selfHeal":true}`})
}

func TestChangingAnApplicationSetNeedsItsOwnRights(t *testing.T) {
	s := connect(t)
	s.refused(http.MethodPost, "/api/v1/applicationsets?upsert=true",
		`{"metadata":{"name":"base-apps"},"spec":{"template":{"spec":{"project":"default"}}}}`, http.StatusForbidden, "applicationsets, create")
}
