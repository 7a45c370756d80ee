package store_test

import (
	"testing"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
	"argosy.example/argosy/internal/store/storetest"
)

func TestHookLogsAreReplacedAndGoWithTheirRun(t *testing.T) {
	storetest.Each(t, func(t *testing.T, s *store.Store) {
		for _, line := range []string{"first attempt", "second\x00attempt"} {
			if err := s.SaveHookLogs(t.Context(), 1, 2, []fleet.HookLog{{Lines: []string{line}}}); err != nil {
				t.Fatal(err)
			}
			if logs, err := s.HookLogs(t.Context(), 1, 2); err != nil || len(logs) != 1 || logs[0].Lines[0] != line {
				t.Fatalf("got %+v, %v", logs, err)
			}
		}
		if err := s.DeleteOrphanedHookLogs(t.Context()); err != nil {
			t.Fatal(err)
		}
		if logs, err := s.HookLogs(t.Context(), 1, 2); logs != nil || err != nil {
			t.Errorf("logs without a run stayed: %+v, %v", logs, err)
		}
	})
}
