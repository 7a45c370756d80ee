package fleet_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"testing"
	"time"

	"argosy.example/argosy/internal/lib/loop"
)

var anonymous = regexp.MustCompile(`RssAnon:\s*(\d+)`)

// privateBytes is the memory that is a process's alone. It leaves out the program's file, whose
// pages are shared and can be dropped at any time. It is 0 on any system but Linux.
func privateBytes(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	match := anonymous.FindSubmatch(status)
	if match == nil {
		return 0
	}
	kibibytes, _ := strconv.ParseInt(string(match[1]), 10, 64)
	return kibibytes << 10
}

// watchMemory samples until the process has gone, since Linux keeps no peak of private memory.
func (p process) watchMemory() {
	for loop.Sleep(p.b.Context(), 10*time.Millisecond) {
		bytes := privateBytes(p.pid)
		if bytes == 0 {
			return
		}
		p.peak.Store(max(p.peak.Load(), bytes))
	}
}

// peakMegabytes is the most private memory that the process has had, in millions of bytes.
func (p *process) peakMegabytes() float64 {
	if p.peak.Load() == 0 {
		p.b.Skip("this system does not tell a process's private memory")
	}
	return float64(p.peak.Load()) / 1e6
}

// BenchmarkCollector sets the server's default for the garbage collector against other settings.
// One default must serve every size of fleet, so each setting is tried on a small and a large one.
func BenchmarkCollector(b *testing.B) {
	for _, applications := range []int{2000, 10_000, 50_000} {
		argo, _ := simulated(b, min(applications, 10_000))
		argo.download(b)
		for _, setting := range [][2]string{{"", ""}, {"25", ""}, {"100", "256MiB"}} {
			b.Run(fmt.Sprintf("%d/GOGC=%s,GOMEMLIMIT=%s", applications, setting[0], setting[1]), func(b *testing.B) {
				b.Setenv("GOGC", setting[0])
				b.Setenv("GOMEMLIMIT", setting[1])
				server := startServer(b, b.TempDir())
				for n := range max(1, applications/10_000) {
					server.add(fmt.Sprint("crowd-", n), argo)
				}
				server.awaitImports()
				server.fetch("/services?limit=10000")
				server.fetch("/versions")
				b.ReportMetric(server.peakMegabytes(), "peak-MB")
				server.stop()
				usage := server.command.ProcessState
				b.ReportMetric((usage.UserTime() + usage.SystemTime()).Seconds(), "processor-s")
			})
		}
	}
}
