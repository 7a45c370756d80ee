package contract

import (
	"fmt"
	"net/http"
	"testing"
)

func connectToScratch(t *testing.T) (s server, path string) {
	t.Helper()
	s = connect(t)
	if s.scratch == "" {
		t.Skip("ARGOCD_CONTRACT_APP is not set")
	}
	return s, apps + "/" + s.scratch
}

func latestHistory(app value) value {
	history := app.at("status.history").items()
	return history[len(history)-1]
}

// operate starts an operation, and gives the application as it is when that ends.
func (s server) operate(path, body string) value {
	s.t.Helper()
	expect(s.t, s.call(http.MethodPost, path, body), map[string]string{"status.operationState": "null", "operation.initiatedBy": "~username"})
	next := s.stream("/api/v1/stream/applications?name="+s.scratch, false)
	for {
		app := next().at("application")
		if app.at("operation").any == nil && app.at("status.operationState.finishedAt").any != nil {
			return app
		}
	}
}

func TestOperations(t *testing.T) {
	s, path := connectToScratch(t)
	before := latestHistory(s.get(path + "?refresh=normal"))

	dry := s.operate(path+"/sync", `{"dryRun":true}`)
	expect(t, dry, map[string]string{"status.operationState.phase": "Succeeded", "status.operationState.operation.sync.dryRun": "true"})
	expect(t, latestHistory(dry), map[string]string{"id": before.at("id").String()})

	synced := s.operate(path+"/sync",
		fmt.Sprintf(`{"revision":%q,"strategy":{"hook":{}},"infos":[{"name":"Reason","value":"contract"}]}`, before.at("revision")))
	expect(t, synced.at("status.operationState"), map[string]string{
		"phase": "Succeeded", "operation.info.0.value": "contract", "syncResult.revision": before.at("revision").String(),
	})
	entry := latestHistory(synced)
	expect(t, entry, map[string]string{
		"id": fmt.Sprint(before.at("id").any.(float64) + 1), "deployStartedAt": synced.at("status.operationState.startedAt").String(),
	})

	rolledBack := s.operate(path+"/rollback", fmt.Sprintf(`{"id":%s}`, entry.at("id")))
	expect(t, rolledBack.at("status.operationState"), map[string]string{
		"phase": "Succeeded", "operation.sync.syncStrategy": `{"apply":{}}`, "operation.info": "null",
	})
}

func TestPatchSyncPolicy(t *testing.T) {
	s, path := connectToScratch(t)
	patch := func(kind, text string) value {
		return s.call(http.MethodPatch, path, fmt.Sprintf(`{"patchType":%q,"patch":%q}`, kind, text))
	}
	original := s.get(path).at("spec.syncPolicy").String()
	defer func() {
		restored := patch("json", `[{"op":"add","path":"/spec/syncPolicy","value":`+original+`}]`)
		expect(t, restored, map[string]string{"spec.syncPolicy": original})
	}()
	expect(t, patch("merge", `{"spec":{"syncPolicy":{"automated":{"enabled":false}}}}`),
		map[string]string{"spec.syncPolicy.automated": `{"enabled":false}`})
}
