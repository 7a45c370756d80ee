// Package reconcile_test measures how reconciling scales with the number of clusters.
package reconcile_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"argosy.example/argosy/internal/infra/event"
	"argosy.example/argosy/internal/infra/provider"
	"argosy.example/argosy/internal/infra/provider/command"
	"argosy.example/argosy/internal/infra/reconcile"
	"argosy.example/argosy/internal/infra/repository"
	"argosy.example/argosy/internal/infra/shell"
)

// The provider takes five seconds; a real one takes minutes.
const definition = `kind: Cluster
metadata: {name: c%d}
spec:
  provider: command
  commands:
    exists: test -e "$MADE/$HYVE_CLUSTER_NAME" && echo true || echo false
    create: sleep 5 && touch "$MADE/$HYVE_CLUSTER_NAME"
    kubeconfig: "false"
    delete: "false"
`

// BenchmarkTwentyClusters reports the time for twenty clusters over the time for one. The aim is at most 1.2.
func BenchmarkTwentyClusters(b *testing.B) {
	var one, twenty time.Duration
	for b.Loop() {
		one += create(b, 1)
		twenty += create(b, 20)
	}
	b.ReportMetric(one.Seconds()/float64(b.N), "s/one")
	b.ReportMetric(twenty.Seconds()/float64(b.N), "s/twenty")
	b.ReportMetric(twenty.Seconds()/one.Seconds(), "twenty/one")
}

func create(b *testing.B, clusters int) time.Duration {
	dir, made := b.TempDir(), b.TempDir()
	_ = os.MkdirAll(filepath.Join(dir, "clusters"), 0o700)
	for i := range clusters {
		_ = os.WriteFile(filepath.Join(dir, "clusters", fmt.Sprint(i, ".yaml")), fmt.Appendf(nil, definition, i), 0o600)
	}
	setup := exec.CommandContext(b.Context(), "sh", "-c", "git init -q && git add -A && git -c user.name=b -c user.email=b@example.com commit -qm Start && git clone -q --bare . remote.git")
	setup.Dir = dir
	if out, err := setup.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	start := time.Now()
	results, err := reconcile.Reconcile(b.Context(), reconcile.Options{
		Source:    repository.Source{URL: filepath.Join(dir, "remote.git")},
		Env:       shell.ProcessEnv().With(shell.Env{"MADE": made}),
		Providers: provider.Drivers{command.Driver},
		Observer:  event.ObserverFunc(func(event.Event) {}),
	})
	took := time.Since(start)
	if entries, _ := os.ReadDir(made); err != nil || len(entries) != clusters {
		b.Fatalf("%v: %+v", err, results)
	}
	return took
}
