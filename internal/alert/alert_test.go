package alert_test

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"argosy.example/argosy/internal/alert"
	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
	"argosy.example/argosy/internal/store"
	"argosy.example/argosy/internal/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

type wireAlert struct {
	Status              string
	Labels, Annotations map[string]string
}

// inbox is a receiver.
type inbox struct {
	url    string
	broken atomic.Bool
	mu     sync.Mutex
	bodies []string
	last   *http.Request
}

func newInbox(t *testing.T) *inbox {
	box := new(inbox)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if box.broken.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		body, _ := io.ReadAll(r.Body)
		box.mu.Lock()
		defer box.mu.Unlock()
		box.bodies, box.last = append(box.bodies, string(body)), r
	}))
	t.Cleanup(server.Close)
	box.url = server.URL + "/planted"
	return box
}

func (b *inbox) notices() (notices [][]wireAlert) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, body := range b.bodies {
		var message struct{ Alerts []wireAlert }
		_ = json.Unmarshal([]byte(body), &message)
		notices = append(notices, message.Alerts)
	}
	return notices
}

// await waits until the inbox has had exactly these messages, each "RULE STATUS SUBJECT…".
func (b *inbox) await(t *testing.T, want ...string) {
	t.Helper()
	Eventually(t, fmt.Sprintf("%q", want), func() ([]string, bool) {
		var got []string
		for _, alerts := range b.notices() {
			line := alerts[0].Labels["alertname"] + " " + alerts[0].Status
			for _, a := range alerts {
				line += " " + cmp.Or(a.Labels["service"], a.Labels["instance"])
			}
			got = append(got, line)
		}
		return got, slices.Equal(got, want)
	})
}

func addRule(a *Argosy, box *inbox, when string, changes ...func(*fleet.Rule)) {
	rule := fleet.Rule{Name: when, When: when, Receivers: []fleet.Receiver{{Kind: "webhook", URL: box.url}}}
	for _, change := range changes {
		change(&rule)
	}
	Must[fleet.Rule](a, http.MethodPost, "/alert-rules", rule)
}

func start(t *testing.T, apps ...sim.Application) (*Argosy, *Argo, *inbox) {
	t.Parallel()
	argosy, argo := Start(t), StartArgo(t, sim.Options{})
	argo.Add(apps...)
	argosy.Connect("eu", argo, sim.Operator)
	return argosy, argo, newInbox(t)
}

func TestOneNoticeAtTheStartAndOneAtTheEndAcrossARestartAndAnOutage(t *testing.T) {
	t.Parallel()
	storetest.EachDatabase(t, func(t *testing.T, database store.Options) {
		t.Parallel()
		argosy, argo, box := Start(t, func(a *Argosy) { a.Options.DatabaseURL = database.DatabaseURL }), StartArgo(t, sim.Options{}), newInbox(t)
		web := sim.App("web")
		web.Metadata.Annotations = map[string]string{"argosy/owner": "shop-team", "argosy/runbook": "https://wiki.example/web"}
		argo.Add(web)
		argosy.Connect("eu", argo, sim.Operator)
		addRule(argosy, box, "degraded")
		addRule(argosy, box, "instance-down")
		argo.Fail("web", sim.ImagePull)
		box.await(t, "degraded firing web")
		notes := box.notices()[0][0].Annotations
		if notes["cause"] == "" || !strings.HasPrefix(notes["run"], "Run 2") || notes["owner"] != "shop-team" || notes["runbook_url"] == "" || notes["link"] != argosy.URL+"/services/eu/argocd/web" {
			t.Errorf("got %v", notes)
		}

		// The service is mended while its instance cannot be seen, and Argosy restarts.
		mend := argo.Inject(sim.Fault{Status: http.StatusBadGateway})
		argo.DropWatches()
		box.await(t, "degraded firing web", "instance-down firing eu")
		argosy.Restart()
		argo.Release("web", "2.0.0")
		mend()
		argosy.Refresh("eu")
		box.await(t, "degraded firing web", "instance-down firing eu", "instance-down resolved eu")
		argo.Sync("web", "ci")
		box.await(t, "degraded firing web", "instance-down firing eu", "instance-down resolved eu", "degraded resolved web")
	})
}

func TestDeployedFiresOnceARunAndOnlyWhenHealthy(t *testing.T) {
	argosy, argo, box := start(t, sim.App("web").WithAutoSync(), sim.App("bad"), sim.App("elsewhere").WithAutoSync())
	addRule(argosy, box, "deployed", func(r *fleet.Rule) { r.Filter = fleet.Filter{Search: "b"} })
	argo.Fail("bad", sim.CrashLoop)
	argo.Release("elsewhere", "2.0.0")
	argo.Release("web", "2.0.0")
	box.await(t, "deployed firing web")
	argosy.Restart()
	argosy.AwaitInstance("eu", fleet.Connected)
	argo.Release("web", "3.0.0")
	box.await(t, "deployed firing web", "deployed firing web")
	if notices := box.notices(); notices[0][0].Labels["run"] != "2" || notices[1][0].Labels["run"] != "3" {
		t.Errorf("got %v", notices)
	}
}

func TestDeliveryIsRetriedInOrderSignedAndSecret(t *testing.T) {
	argosy, argo, box := start(t, sim.App("web"))
	addRule(argosy, box, "run-failed", func(r *fleet.Rule) { r.Receivers[0].Secret = "planted-key" })
	box.broken.Store(true)
	deliveries := func(count int) []fleet.Delivery {
		return Eventually(t, "deliveries", func() ([]fleet.Delivery, bool) {
			items := Get[api.List[fleet.Delivery]](argosy, "/deliveries").Items
			return items, len(items) == count && strings.Contains(items[count-1].Error, "503")
		})
	}
	argo.Fail("web", sim.HookFails)
	deliveries(1)
	argo.Release("web", "2.0.0")
	argo.Sync("web", "ci")
	shown := fmt.Sprint(deliveries(2), Get[any](argosy, "/alert-rules"), Get[any](argosy, "/audit"), Must[any](argosy, http.MethodPost, "/alert-rules/run-failed/test", nil))
	if strings.Contains(shown, "planted") {
		t.Errorf("a secret is shown: %s", shown)
	}
	argosy.Restart()
	box.broken.Store(false)
	box.await(t, "run-failed firing web", "run-failed resolved web")
	mac := hmac.New(sha256.New, []byte("planted-key"))
	_, _ = io.WriteString(mac, box.bodies[1])
	if got := box.last.Header.Get(alert.SignatureHeader); got != "sha256="+hex.EncodeToString(mac.Sum(nil)) {
		t.Errorf("signed %q", got)
	}
}

func TestASilenceHoldsBackOnlyItsSubjectAndOnlyWhileItLasts(t *testing.T) {
	argosy, argo, box := start(t, sim.App("a"), sim.App("b"), sim.App("quiet"), sim.App("suspended"))
	for _, name := range []string{"a", "b", "quiet", "suspended"} {
		argo.Fail(name, sim.Drift)
	}
	argo.Update("suspended", func(app *sim.Application) { app.Status.Health.Status = fleet.Suspended })
	argosy.AwaitNames("sync=OutOfSync&health=Suspended", "suspended")
	silence := Must[fleet.Silence](argosy, http.MethodPost, "/silences", fleet.Silence{Subject: "quiet", Until: time.Now().Add(time.Hour), Author: "someone else"})
	addRule(argosy, box, "out-of-sync")
	box.await(t, "out-of-sync firing a b")
	if firing := Get[api.List[fleet.Alert]](argosy, "/alerts").Items; len(firing) != 3 || !firing[2].NotifiedAt.IsZero() || silence.Author != "admin" {
		t.Errorf("got %+v, %+v", firing, silence)
	}
	if err := argosy.Do(t.Context(), http.MethodDelete, "/silences/"+silence.ID, nil, nil, nil); err != nil {
		t.Fatal(err)
	}
	box.await(t, "out-of-sync firing a b", "out-of-sync firing quiet")
}

func TestASilenceOfAnInstanceMustNameOne(t *testing.T) {
	argosy, _, _ := start(t)
	until := time.Now().Add(time.Hour)
	if silence := Must[fleet.Silence](argosy, http.MethodPost, "/silences", fleet.Silence{Subject: "Instance  EU", Until: until}); silence.Subject != "instance eu" {
		t.Errorf("got %q", silence.Subject)
	}
	if err := argosy.Do(t.Context(), http.MethodPost, "/silences", nil, fleet.Silence{Subject: "instance ue", Until: until}, nil); err == nil || !strings.Contains(err.Error(), "to silence") {
		t.Errorf("got %v", err)
	}
}

func TestConditionsThatLeaveAFleetLookingGreen(t *testing.T) {
	t.Parallel()
	argosy, argo, stalled := Start(t, func(a *Argosy) { a.Options.CollectInterval = 100 * time.Millisecond }), StartArgo(t, sim.Options{}), StartArgo(t, sim.Options{})
	argo.Add(sim.App("dead"), sim.App("looping").WithAutoSync())
	stalled.Add(sim.App("old"))
	stalled.Update("old", func(app *sim.Application) { app.Status.ReconciledAt = time.Now().Add(-time.Hour) })
	argosy.Connect("eu", argo, sim.Operator)
	argosy.Connect("stalled", stalled, sim.Viewer)
	if err := argosy.Add("expiring", stalled.URL, stalled.TokenUntil(sim.Viewer, time.Now().Add(time.Hour))); err != nil {
		t.Fatal(err)
	}
	boxes := map[string]*inbox{}
	for _, when := range []string{"error-condition", "not-reconciled", "services-vanished", "token-expiring", "auto-sync-paused", "heartbeat"} {
		boxes[when] = newInbox(t)
		addRule(argosy, boxes[when], when, func(r *fleet.Rule) {
			if when == "not-reconciled" || when == "services-vanished" {
				r.Filter.Instance = []string{"stalled", "eu"}
			}
		})
	}
	argo.Fail("dead", sim.RenderError)
	Must[any](argosy, http.MethodPost, argosy.Path("looping")+"/pause", nil)
	boxes["error-condition"].await(t, "error-condition firing dead")
	boxes["auto-sync-paused"].await(t, "auto-sync-paused firing looping")
	boxes["token-expiring"].await(t, "token-expiring firing expiring")
	boxes["heartbeat"].await(t, "heartbeat firing ")
	boxes["not-reconciled"].await(t, "not-reconciled firing stalled")
	stalled.Delete("old")
	boxes["services-vanished"].await(t, "services-vanished firing stalled")
}

func TestSlackAndAlertmanagerGetTheirOwnForms(t *testing.T) {
	hostile := sim.App("web")
	hostile.Metadata.Annotations = map[string]string{"owner": "<!channel> `*x*`"}
	argosy, argo, slack := start(t, hostile)
	manager := newInbox(t)
	addRule(argosy, slack, "degraded", func(r *fleet.Rule) {
		r.Receivers = []fleet.Receiver{{Kind: "slack", URL: slack.url}, {Kind: "alertmanager", URL: strings.Replace(manager.url, "://", "://bot:pw@", 1)}}
	})
	argo.Fail("web", sim.CrashLoop)
	Eventually(t, "both", func() (int, bool) { return 0, len(slack.notices()) == 1 && len(manager.notices()) == 1 })
	var message struct{ Text string }
	var posted []struct{ EndsAt time.Time }
	_, _ = json.Unmarshal([]byte(slack.bodies[0]), &message), json.Unmarshal([]byte(manager.bodies[0]), &posted)
	if !strings.Contains(message.Text, "Owner: `&lt;!channel&gt; '*x*'`") {
		t.Errorf("got %s", message.Text)
	}
	if _, password, _ := manager.last.BasicAuth(); password != "pw" || manager.last.URL.Path != "/planted/api/v2/alerts" || !posted[0].EndsAt.After(time.Now()) {
		t.Errorf("got %s: %s", manager.last.URL, manager.bodies[0])
	}
}
