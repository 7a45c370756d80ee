package alert_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
)

func awaitFirstDelivery(t *testing.T, argosy *Argosy, state, problem string) {
	t.Helper()
	Eventually(t, "a delivery that is "+state, func() ([]fleet.Delivery, bool) {
		items := Get[api.List[fleet.Delivery]](argosy, "/deliveries").Items
		return items, len(items) > 0 && items[len(items)-1].State == state && strings.Contains(items[len(items)-1].Error, problem)
	})
}

func TestARuleAddedAgainIsNotHeldUpByItsOldReceiver(t *testing.T) {
	argosy, argo, wrong := start(t, sim.App("web"))
	wrong.broken.Store(true)
	addRule(argosy, wrong, "out-of-sync")
	argo.Fail("web", sim.Drift)
	awaitFirstDelivery(t, argosy, fleet.DeliveryQueued, "503")
	if err := argosy.Do(t.Context(), http.MethodDelete, "/alert-rules/out-of-sync", nil, nil, nil); err != nil {
		t.Fatal(err)
	}
	right := newInbox(t)
	addRule(argosy, right, "out-of-sync")
	right.await(t, "out-of-sync firing web")
	awaitFirstDelivery(t, argosy, fleet.DeliveryFailed, "removed")
}

func TestARefusedNoticeLeavesTheQueue(t *testing.T) {
	argosy, argo, box := start(t, sim.App("web"))
	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusRequestEntityTooLarge) }))
	t.Cleanup(refusing.Close)
	addRule(argosy, box, "out-of-sync", func(r *fleet.Rule) { r.Receivers[0].URL = refusing.URL })
	argo.Fail("web", sim.Drift)
	awaitFirstDelivery(t, argosy, fleet.DeliveryFailed, "413")
}
