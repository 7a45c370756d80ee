package alert

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
)

func (r *rig) deliveries() []fleet.Delivery {
	deliveries, err := r.db.Deliveries(r.Context(), 100)
	r.must(err)
	return deliveries
}

func (r *rig) expectFirstDelivery(state, problem string) {
	r.Helper()
	all := r.deliveries()
	if len(all) == 0 || all[len(all)-1].State != state || !strings.Contains(all[len(all)-1].Error, problem) {
		r.Fatalf("got %+v, want the first %s with %q", all, state, problem)
	}
}

func TestDeliveryIsRetriedInOrderAcrossARestartAndSigned(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.addRule("degraded", fleet.Receiver{Kind: "webhook", URL: "http://hook/planted", Secret: "planted-key"})
		r.answer("hook", http.StatusServiceUnavailable)
		r.setService("web", degraded)
		r.expectAfter(soon)
		r.setService("web", healthy)
		r.expectAfter(soon)
		r.expectFirstDelivery(fleet.DeliveryQueued, "503")
		if shown := fmt.Sprint(r.deliveries()); strings.Contains(shown, "planted") {
			r.Errorf("a secret is shown: %s", shown)
		}
		r.stop()
		r.answer("hook", http.StatusOK)
		r.start()
		r.expectAfter(longestRetry, "firing web", "resolved web")
		last := r.requests()[1]
		mac := hmac.New(sha256.New, []byte("planted-key"))
		_, _ = io.WriteString(mac, last.body)
		if got := last.Header.Get(SignatureHeader); got != "sha256="+hex.EncodeToString(mac.Sum(nil)) {
			r.Errorf("signed %q", got)
		}
	})
}

func TestARuleAddedAgainIsNotHeldUpByItsOldReceiver(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.answer("wrong", http.StatusServiceUnavailable)
		r.addRule("degraded", fleet.Receiver{Kind: "webhook", URL: "http://wrong"})
		r.setService("web", degraded)
		r.expectAfter(soon)
		r.must(r.db.RemoveRule(r.Context(), "degraded"))
		r.addRule("degraded")
		r.expectAfter(soon, "firing web")
		r.expectFirstDelivery(fleet.DeliveryFailed, "removed")
	})
}

func TestARefusedNoticeLeavesTheQueue(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.answer("hook", http.StatusRequestEntityTooLarge)
		r.addRule("degraded")
		r.setService("web", degraded)
		r.expectAfter(2 * soon)
		r.expectFirstDelivery(fleet.DeliveryFailed, "413")
	})
}

// failingStore fails one step for as long as a test says.
type failingStore struct {
	Store
	queueRead, alertSave atomic.Bool
}

var errDisk = errors.New("the disk is on fire")

func (s *failingStore) NextMessages(ctx context.Context) ([]store.Message, error) {
	if s.queueRead.Load() {
		return nil, errDisk
	}
	return s.Store.NextMessages(ctx)
}

func (s *failingStore) SaveAlerts(ctx context.Context, changes *store.AlertChanges) error {
	if s.alertSave.Load() && len(changes.Messages) > 0 {
		return errDisk
	}
	return s.Store.SaveAlerts(ctx, changes)
}

func TestAFailingStoreIsLoggedAndLosesNoNotice(t *testing.T) {
	for _, task := range []string{"read the queue of notices", "evaluate alerts"} {
		synctest.Test(t, func(t *testing.T) {
			var logged strings.Builder
			defer log.SetOutput(log.Writer())
			log.SetOutput(&logged)
			r := newRig(t)
			failing := &failingStore{Store: r.db}
			step := &failing.queueRead
			if task == "evaluate alerts" {
				step = &failing.alertSave
			}
			step.Store(true)
			r.store = failing
			r.start()
			defer r.stop()
			r.addRule("degraded")
			r.setService("web", degraded)
			r.expectAfter(soon)
			if got := logged.String(); strings.Count(got, "Could not "+task) != 1 || !strings.Contains(got, errDisk.Error()) {
				t.Errorf("%s: the log has %q", task, got)
			}
			step.Store(false)
			r.expectAfter(soon, "firing web")
		})
	}
}

func TestARetryDoesNotWaitForAClockThatSteppedBack(t *testing.T) {
	inBubble(t, func(r *rig) {
		r.answer("hook", http.StatusServiceUnavailable)
		r.addRule("degraded")
		r.setService("web", degraded)
		r.expectAfter(soon)
		r.stop()
		r.now = func() time.Time { return time.Now().Add(-time.Hour) }
		r.answer("hook", http.StatusOK)
		r.start()
		r.expectAfter(longestRetry, "firing web")
	})
}
