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

func TestAWaitWithNoSettleTimeTakesHealthAtOnce(t *testing.T) {
	r := start(t, sim.App("fresh").WithAutoSync())
	r.release("fresh", "2")
	key := Must[fleet.Service](r.Argosy, http.MethodGet, r.Path("fresh"), nil).ServiceKey
	verdict := Eventually(t, "health that is taken or waited on", func() (fleet.Verdict, bool) {
		request := api.VerdictRequest{Services: []fleet.ServiceKey{key}}
		verdict := Must[api.List[api.ServiceVerdict]](r.Argosy, http.MethodPost, "/verdicts?settleSeconds=0", request).Items[0].Verdict
		return verdict, strings.HasPrefix(verdict.Message, "The service is healthy.")
	})
	if verdict.State != fleet.VerdictSucceeded {
		t.Error(verdict)
	}
}
