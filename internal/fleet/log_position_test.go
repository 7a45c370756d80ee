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
	if first, second := read(2, 1, 3, 3), read(2, 1, 3, 3, 3, 5, 4); !slices.Equal(first, []int64{2, 1, 3, 3}) || !slices.Equal(second, []int64{3, 5, 4}) {
		t.Errorf("got %v and then %v", first, second)
	}
}
