package events_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
	"argosy.example/argosy/internal/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func TestTheTimelineTellsWhatChangedAndWho(t *testing.T) {
	argosy, argo := Start(t, func(a *Argosy) { a.Options.CollectInterval = 50 * time.Millisecond }), StartArgo(t, sim.Options{})
	argo.Add(sim.App("web").WithAutoSync(), sim.App("other"))
	argosy.Connect("eu", argo, sim.Operator)
	Must[any](argosy, http.MethodPost, argosy.Path("web")+"/pause", map[string]string{"reason": "incident"})
	argo.Fail("web", sim.ImagePull)
	argo.Update("other", func(app *sim.Application) { app.Spec.Project = "elsewhere" })
	argo.Delete("other")
	wants := []string{
		"web action admin Auto-sync was paused. Reason: incident", "web spec  Auto-sync was turned off.",
		"Run 2 succeeded", "web health  Health went from", "web kubernetes  Pod/",
		"other spec  The application's spec was changed.", "other service  The application is gone.",
		" cluster admin The instance eu was connected.",
	}
	Eventually(t, fmt.Sprint(wants), func() (string, bool) {
		var all strings.Builder
		for _, e := range Get[api.Page[api.TimelineEvent]](argosy, "/timeline?env=shop").Items {
			fmt.Fprintln(&all, cmp.Or(e.Service, &fleet.ServiceKey{}).Name, e.Kind, e.Actor, e.Message)
		}
		return all.String(), !slices.ContainsFunc(wants, func(want string) bool { return !strings.Contains(all.String(), want) })
	})

	for token, want := range map[string]string{
		AdminToken: `argosy_services{argocd="eu",environment_type="STAGING",status="failed"} 1`, "wrong": "unauthenticated",
	} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, argosy.URL+"/metrics", nil)
		request.Header.Set("Authorization", "Bearer "+token)
		reply, err := argosy.HTTP.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(reply.Body)
		reply.Body.Close()
		if !strings.Contains(string(body), want) || strings.Contains(string(body), `"web"`) {
			t.Errorf("got %s", body)
		}
	}
}
