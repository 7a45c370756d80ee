package alert_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
)

// startAlertmanager runs a real one that pages an inbox again every second, and gives its URL.
func startAlertmanager(t *testing.T, program string, box *inbox) string {
	dir := t.TempDir()
	config := filepath.Join(dir, "config.yaml")
	err := os.WriteFile(config, fmt.Appendf(nil, `
route: {receiver: pager, group_wait: 0s, group_interval: 200ms, repeat_interval: 1s}
receivers: [{name: pager, webhook_configs: [{url: %q, send_resolved: true}]}]`, box.url), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), program, "--config.file", config, "--storage.path", dir,
		"--web.listen-address", "127.0.0.1:0", "--cluster.listen-address", "")
	log, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = command.Wait() }) // the test's end has killed it
	listening := regexp.MustCompile(`Listening on.*address=(\S+)`)
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if match := listening.FindStringSubmatch(lines.Text()); match != nil {
			return "http://" + match[1]
		}
	}
	t.Fatal("the Alertmanager did not start")
	return ""
}

func TestARealAlertmanagerAgreesAboutSilences(t *testing.T) {
	program, err := exec.LookPath("prometheus-alertmanager")
	if err != nil {
		t.Skip("prometheus-alertmanager is not installed")
	}
	t.Parallel()
	argosy, argo, box := Start(t, func(a *Argosy) { a.Options.CollectInterval = time.Second }), StartArgo(t, sim.Options{}), newInbox(t)
	argo.Add(sim.App("web").WithAutoSync())
	argosy.Connect("eu", argo, sim.Viewer)
	manager := startAlertmanager(t, program, box)
	addRule(argosy, box, "failing", func(r *fleet.Rule) { r.Receivers = []fleet.Receiver{{Kind: "alertmanager", URL: manager}} })
	await := func(state string, lastsUntil time.Time) {
		t.Helper()
		Eventually(t, "an alert that is "+state, func() (any, bool) {
			var alerts []struct {
				EndsAt time.Time
				Status struct{ State string }
			}
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, manager+"/api/v2/alerts", nil)
			reply, err := http.DefaultClient.Do(request)
			if err != nil {
				return err, false
			}
			defer reply.Body.Close()
			err = json.NewDecoder(reply.Body).Decode(&alerts)
			return alerts, err == nil && len(alerts) == 1 && alerts[0].Status.State == state && alerts[0].EndsAt.After(lastsUntil)
		})
	}
	awaitPage := func(status string) {
		t.Helper()
		before := len(box.notices())
		Eventually(t, "a page that it is "+status, func() (any, bool) {
			notices := box.notices()
			return notices, len(notices) > before && notices[len(notices)-1][0].Status == status
		})
	}
	silence := func(subject string) fleet.Silence {
		t.Helper()
		made := Must[fleet.Silence](argosy, http.MethodPost, "/silences", fleet.Silence{Subject: subject, Until: time.Now().Add(time.Hour)})
		await("suppressed", made.Until)
		return made
	}

	argo.Fail("web", sim.CrashLoop)
	awaitPage("firing")
	first := silence("instance eu")
	if alerts, err := argosy.Alerts(t.Context()); err != nil || alerts[0].SilencedBy != first.ID {
		t.Errorf("got %+v, %v", alerts, err)
	}
	if err := argosy.RemoveSilence(t.Context(), first.ID); err != nil {
		t.Fatal(err)
	}
	await("active", time.Now())
	awaitPage("firing")

	silence("web")
	for _, notice := range box.notices() {
		if notice[0].Status != "firing" {
			t.Errorf("a false all-clear: %+v", notice)
		}
	}
	argo.Release("web", "2.0.0")
	awaitPage("resolved")
}
