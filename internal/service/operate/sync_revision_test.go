package operate_test

import (
	"testing"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
)

func TestNamingARevisionDoesNotEndARollbackUnasked(t *testing.T) {
	inWorld(t, autoSynced("web"), func(t *testing.T, w *world) {
		bad := w.deploy("web", "2", sim.CrashLoop)
		w.rollBack("web")
		_, err := w.Sync(t.Context(), w.service("web"), api.SyncRequest{Intent: api.Intent{Actor: "ci"}, Revision: bad})
		Refused(t, err, fleet.Unconfirmed, "bob rolled it back in run 3")
	})
}
