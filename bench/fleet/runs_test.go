package fleet_test

import (
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
	"argosy.example/argosy/internal/store/storetest"
)

// storeRuns shares runs out among 2,000 services, one in twenty failed, of an instance that has since been removed.
func storeRuns(b *testing.B, dir string, runs int) {
	s := storetest.Open(b, store.Options{Dir: dir, Key: storetest.Key})
	defer s.Close()
	check(b, os.WriteFile(filepath.Join(dir, "encryption.key"), []byte(hex.EncodeToString(storetest.Key)), 0o600))
	check(b, s.AddInstance(b.Context(), fleet.InstanceSettings{Name: "eu", Cluster: "eu"}, fleet.Credentials{}, fleet.ServerIdentity{}))
	changes, err := s.ChangesSince(b.Context(), 0)
	check(b, err)
	start := time.Now().AddDate(-2, 0, 0)
	for round := range runs / 100_000 {
		var writes []*store.ServiceWrite
		for service := range 2000 {
			summary := fleet.Summary{Destination: fleet.Destination{Name: fmt.Sprint("cluster-", service%5), Namespace: fmt.Sprint("team-", service%40)}}
			write := &store.ServiceWrite{Key: fleet.ServiceKey{AppNamespace: "argocd", Name: fmt.Sprint("service-", service)}, State: store.EncodeState(&summary, &fleet.Cursor{})}
			for number := 50*round + 1; number <= 50*round+50; number++ {
				at, revision := start.Add(time.Duration(number*2000+service)*time.Minute), fmt.Sprintf("%020x%020x", service, number)
				run := fleet.Run{
					Number: number, Kind: fleet.KindSync, Status: fleet.Success, Phase: "Succeeded", Actor: fleet.AutoSyncActor, StartedAt: at, FinishedAt: &at,
					Revision: revision, Sources: []fleet.Source{{RepoURL: "https://git.example.com/acme/apps.git", Path: "deploy", Revision: revision}},
					Message: "successfully synced (all tasks run)", Images: []string{"registry.example.com/service:1.0.0"},
				}
				if (number+service)%20 == 0 {
					run.Status = fleet.Failed
				}
				write.Runs = append(write.Runs, run)
			}
			writes = append(writes, write)
		}
		check(b, s.SaveServices(b.Context(), store.InstanceRevision{Name: "eu", Revision: changes.Instances[0].Revision}, writes))
	}
	check(b, s.RemoveInstance(b.Context(), "eu"))
}

var runPages = map[string]string{
	"service":     "/services/eu/argocd/service-1000/runs",
	"fleet":       "/runs",
	"failed":      "/runs?result=failed",
	"environment": "/runs?env=team-7",
	"cluster":     "/runs?cluster=cluster-2",
}

// BenchmarkTenTimesTheRuns gives each figure at a million runs, over that at 100,000.
func BenchmarkTenTimesTheRuns(b *testing.B) {
	reportGrowth(b, 100_000, func(runs int) map[string]float64 {
		dir := b.TempDir()
		figures := map[string]float64{"write": seconds(func() { storeRuns(b, dir, runs) })}
		server := startServer(b, dir)
		defer server.stop()
		for name, path := range runPages {
			figures[name] = server.pageSeconds(path)
		}
		database, err := os.Stat(filepath.Join(dir, "argosy.db"))
		check(b, err)
		figures["memory"], figures["disk"] = server.peakMegabytes(), float64(database.Size())/1e6
		return figures
	})
}
