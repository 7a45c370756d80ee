package fleet_test

import (
	"slices"
	"testing"
	"time"

	"argosy.example/argosy/internal/fleet"
)

func TestLogPosition(t *testing.T) {
	var position fleet.LogPosition
	read := func(seconds ...int64) (fresh []int64) {
		position.Resume()
		for _, s := range seconds {
			if position.Advance(time.Unix(s, 0)) {
				fresh = append(fresh, s)
			}
		}
		return fresh
	}
	if first, second := read(2, 1, 3, 3), read(2, 1, 3, 3, 3, 5, 4); !slices.Equal(first, []int64{2, 1, 3, 3}) ||
		!slices.Equal(second, []int64{3, 5, 4}) {
		t.Errorf("got %v and then %v", first, second)
	}
}

func TestLogPositionKeepsALateLineThatCameDuringABreak(t *testing.T) {
	position := fleet.LogPosition{Time: time.Unix(3, 0), Seen: 2} // it has had 1, 3 and 2
	position.Resume()
	var fresh []int64
	for _, s := range []int64{1, 3, 2, 2, 4} {
		if position.Advance(time.Unix(s, 0)) {
			fresh = append(fresh, s)
		}
	}
	if !slices.Equal(fresh, []int64{2, 4}) || !position.Rejoined() {
		t.Errorf("got %v, rejoined %t", fresh, position.Rejoined())
	}
}
