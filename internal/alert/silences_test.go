package alert

import (
	"testing"
	"time"

	"argosy.example/argosy/internal/fleet"
)

func TestASilenceHoldsBackOnlyItsSubjectAndOnlyWhileItLasts(t *testing.T) {
	inBubble(t, func(r *rig) {
		for _, name := range []string{"a", "b", "quiet"} {
			r.setService(name, drifted)
		}
		r.setService("suspended", fleet.Summary{Health: fleet.Suspended, Sync: fleet.OutOfSync})
		silence, err := r.AddSilence(r.Context(), fleet.Everything, fleet.Silence{Subject: "quiet", Until: time.Now().Add(time.Hour)})
		r.must(err)
		r.addRule("out-of-sync")
		r.expectAfter(soon, "firing a b")
		firing, err := r.Firing(r.Context(), fleet.Everything)
		if err != nil || len(firing) != 3 || !firing[2].NotifiedAt.IsZero() {
			r.Errorf("got %+v, %v", firing, err)
		}
		r.must(r.RemoveSilence(r.Context(), fleet.Everything, silence.ID))
		r.expectAfter(soon, "firing a b", "firing quiet")
	})
}
