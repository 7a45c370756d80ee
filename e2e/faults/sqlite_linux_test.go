package faults

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	. "argosy.example/argosy/internal/server/servertest"
)

func (p *process) missingClusters(names []string) []string {
	clusters := get[api.List[fleet.Cluster]](p, "/clusters").Items
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(clusters, func(c fleet.Cluster) bool { return c.Name == name })
	})
}

func TestKillsAtRandomMomentsLoseNothingAcknowledged(t *testing.T) {
	t.Parallel()
	server := newProcess(t, "--data-dir", t.TempDir()).start()
	synced, random := newSyncs(server.connect()), rand.New(rand.NewPCG(7, 9))
	var acknowledged []string
	for round := range 6 {
		var load sync.WaitGroup
		underLoad := make(chan struct{})
		load.Go(func() {
			for n := 0; ; n++ {
				name := fmt.Sprintf("c%d-%d", round, n)
				err := server.post("/clusters", api.NewCluster{Name: name})
				if n == 0 {
					close(underLoad)
				}
				if err != nil {
					return
				}
				acknowledged = append(acknowledged, name)
			}
		})
		<-underLoad
		synced.begin(server)
		time.Sleep(time.Duration(random.IntN(150)) * time.Millisecond)
		server.end(syscall.SIGKILL)
		load.Wait()
		if lost := server.start().missingClusters(acknowledged); len(lost) > 0 || len(acknowledged) <= round {
			t.Fatalf("of %d acknowledged writes, it lost %v", len(acknowledged), lost)
		}
		synced.awaitRecorded(server)
	}
}

func TestAFullDiskRefusesWritesServesReadsAndIsRecoveredFrom(t *testing.T) {
	t.Parallel()
	server := newProcess(t, "--data-dir", t.TempDir()).start()
	synced := newSyncs(server.connect())
	// A limit on the size of files fails writes as a full disk does, and needs no mount.
	limitFiles := func(size uint64) {
		check(t, unix.Prlimit(server.command.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
	}
	check(t, server.post("/clusters", api.NewCluster{Name: "before"}))
	limitFiles(1)
	Refused(t, server.post("/clusters", api.NewCluster{Name: "during"}), fleet.Internal)
	Refused(t, server.post("/services/eu/argocd/web/sync", map[string]bool{"confirm": true}), fleet.Internal)
	synced.begin(nil)
	synced.awaitArgo(t)
	if services := get[api.List[fleet.Service]](server, "/services"); services.Total != len(apps) {
		t.Errorf("it lists %d services", services.Total)
	}
	if checks := get[api.List[api.Check]](server, "/checks").Items; !slices.ContainsFunc(checks, func(c api.Check) bool { return c.Name == "writable" && c.Result == api.CheckFailed }) {
		t.Errorf("the doctor finds %+v", checks)
	}

	limitFiles(unix.RLIM_INFINITY)
	check(t, server.post("/clusters", api.NewCluster{Name: "after"}))
	synced.awaitRecorded(server)
	server.end(syscall.SIGKILL)
	if missing := server.start().missingClusters([]string{"before", "during", "after"}); !slices.Equal(missing, []string{"during"}) {
		t.Errorf("it lacks %v", missing)
	}
}
