package metrics

import (
	"testing"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
)

func TestADeploymentThatNeverBecameHealthyIsNoRecovery(t *testing.T) {
	start := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	figures := deliveryCounter{later: map[int64]*laterRuns{}}
	for _, run := range []fleet.Run{
		{Status: fleet.Success, StartedAt: start.Add(9 * time.Minute), HealthAfter: fleet.Healthy, SecondsToHealthy: new(int64(60))},
		{Status: fleet.Success, StartedAt: start.Add(time.Minute), HealthAfter: fleet.Progressing},
		{Status: fleet.Failed, StartedAt: start},
	} {
		run.Kind = fleet.KindSync
		figures.count(store.ServiceRun{Run: &run}, fleet.ServiceKey{})
	}
	figures.summarize(time.Hour)
	if len(figures.recoveries) != 1 || figures.recoveries[0] != 600 {
		t.Errorf("got %v, want one of 600 s", figures.recoveries)
	}
}

func TestABadDeploymentThatRecoversByItselfIsOneFailureAndOneRecovery(t *testing.T) {
	start := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	figures := deliveryCounter{later: map[int64]*laterRuns{}, problems: map[int64][]fleet.ProblemRecord{
		0: {{Problem: fleet.Problem{Since: start.Add(time.Second)}, EndedAt: new(start.Add(10 * time.Minute))}},
	}}
	run := fleet.Run{Kind: fleet.KindSync, Status: fleet.Success, StartedAt: start, HealthAfter: fleet.Healthy, Bad: "It crashed."}
	figures.count(store.ServiceRun{Run: &run}, fleet.ServiceKey{})
	figures.summarize(time.Hour)
	if figures.FailedChanges != 1 || figures.Recoveries != 1 || *figures.SecondsToRecover != 600 {
		t.Errorf("got %+v", figures.DeliveryFigures)
	}
}
