package fleet_test

import (
	"fmt"
	"net/http"
	"os/exec"
	"testing"

	"argosy.example/argosy/internal/server/servertest"
)

// BenchmarkImport sets the first import against only downloading the list.
func BenchmarkImport(b *testing.B) {
	argo := tenThousand(b)
	download := median(3, func() float64 { return seconds(func() { argo.download(b) }) })
	var peak float64
	imported := median(3, func() float64 {
		server := startServer(b, b.TempDir())
		defer server.stop()
		server.add("crowd", argo)
		took := seconds(func() { b.ReportMetric(float64(server.awaitImports()), "services") })
		for range 2 {
			check(b, server.Do(b.Context(), http.MethodPost, "/instances/crowd/refresh", nil, nil, nil))
		}
		server.fetch("/services?limit=10000")
		peak = max(peak, server.peakMegabytes())
		return took
	})
	b.ReportMetric(download, "download-s")
	b.ReportMetric(imported, "import-s")
	b.ReportMetric(imported/download, "import/download")
	b.ReportMetric(peak, "peak-MB")
}

var pages = map[string]string{
	"filter":   "/services?status=success&env=team-07&search=service-0",
	"sorted":   "/services?sort=-lastOperation&offset=5000",
	"facets":   "/services/facets?status=success",
	"overview": "/overview",
}

func BenchmarkPages(b *testing.B) {
	server := startServer(b, b.TempDir())
	server.add("crowd", tenThousand(b))
	server.awaitImports()
	server.reportPages(pages)
	b.ReportMetric(median(5, func() float64 {
		list := exec.Command(binary, "service", "list")
		list.Env = []string{"ARGOSY_URL=" + server.URL, "ARGOSY_TOKEN=" + servertest.AdminToken}
		return seconds(func() { check(b, list.Run()) })
	}), "service-list-s")
}

// BenchmarkFiftyThousand has ten instances of 5,000 applications, on 500 clusters.
func BenchmarkFiftyThousand(b *testing.B) {
	dir := b.TempDir()
	server := startServer(b, dir)
	argo, _ := simulated(b, 5000)
	for n := range 10 {
		server.add(fmt.Sprint("crowd-", n), argo)
	}
	b.ReportMetric(float64(server.awaitImports()), "services")
	server.reportPages(pages)
	b.ReportMetric(server.peakMegabytes(), "peak-MB")
	b.ReportMetric(median(3, func() float64 {
		server.stop()
		return seconds(func() {
			server = startServer(b, dir)
			server.fetch("/services")
		})
	}), "restart-s")
}
