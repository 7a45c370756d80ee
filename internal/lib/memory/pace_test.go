package memory

import "testing"

func TestASmallHeapGetsRoomAndALargeOneAQuarter(t *testing.T) {
	for live, want := range map[uint64]int{0: 250, 10 << 20: 100, 20 << 20: 50, 200 << 20: 25} {
		if got := percentFor(live); got != want {
			t.Errorf("with %d bytes live the heap may grow by %d%%, not %d%%", live, got, want)
		}
	}
}
