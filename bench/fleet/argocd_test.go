package fleet_test

import (
	"bytes"
	"os"
	"os/exec"
	"testing"
)

// BenchmarkAgainstArgoCD runs the same question through both programs, in turns. It needs the real
// server, and an argocd program on PATH that is logged in to it.
func BenchmarkAgainstArgoCD(b *testing.B) {
	if _, err := exec.LookPath("argocd"); err != nil || os.Getenv("ARGOSY_BENCH_URL") == "" {
		b.Skip("it needs ARGOSY_BENCH_URL and the argocd program")
	}
	server := startServer(b, b.TempDir())
	server.add("crowd", tenThousand(b))
	server.awaitImports()
	for _, c := range []struct {
		name   string
		argosy []string
		argocd string
	}{
		{"list", nil, "argocd app list | tail -n +2"},
		{"search", []string{"--search", "service-0042"}, "argocd app list | grep service-0042"}, // it has no search of its own
		{"cluster", []string{"--cluster", "cluster-07"}, "argocd app list --cluster cluster-07 | tail -n +2"},
		{"label", []string{"--label", "service=service-0042"}, "argocd app list -l service=service-0042 | tail -n +2"},
	} {
		b.Run(c.name, func(b *testing.B) {
			var ours, theirs []float64
			for range 7 {
				var services, applications []byte
				var err error
				theirs = append(theirs, seconds(func() { applications, err = exec.Command("sh", "-c", c.argocd).Output() }))
				check(b, err)
				ours = append(ours, seconds(func() { services = server.cli(append([]string{"service", "list"}, c.argosy...)...) }))
				found, expected := bytes.Count(services, []byte("\n"))-1, bytes.Count(applications, []byte("\n"))
				if found != expected || found == 0 {
					b.Fatalf("Argosy found %d, and Argo CD %d", found, expected)
				}
				b.ReportMetric(float64(found), "rows")
			}
			b.ReportMetric(1000*middle(ours), "argosy-ms")
			b.ReportMetric(1000*middle(theirs), "argocd-ms")
			b.ReportMetric(middle(theirs)/middle(ours), "x-faster")
		})
	}
}
