package fleet_test

import (
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"argosy.example/argosy/internal/alert/condition"
	"argosy.example/argosy/internal/fleet"
)

// cpuSeconds is the processor time that the process has used. Only Linux tells, in hundredths.
func (p *process) cpuSeconds() (total float64) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.pid))
	if err != nil {
		p.b.Skip("this system does not tell a process's processor time")
	}
	for _, field := range strings.Fields(string(stat))[13:15] {
		ticks, _ := strconv.ParseFloat(field, 64)
		total += ticks / 100
	}
	return total
}

// BenchmarkRulesAtRest gives the share of a core that the whole server uses, with no rule and with a hundred.
func BenchmarkRulesAtRest(b *testing.B) {
	server := startServer(b, b.TempDir())
	server.add("crowd", tenThousand(b))
	server.awaitImports()
	percentOfACore := func() float64 {
		const settle, rest = 6 * time.Second, 30 * time.Second
		time.Sleep(settle)
		before := server.cpuSeconds()
		time.Sleep(rest)
		return 100 * (server.cpuSeconds() - before) / rest.Seconds()
	}
	b.ReportMetric(percentOfACore(), "no-rules-%core")
	for n := range 100 {
		rule := fleet.Rule{Name: fmt.Sprint("rule-", n), When: condition.All[n%8].Name}
		if n%4 != 0 {
			rule.Filter = fleet.Filter{Environment: []string{fmt.Sprintf("team-%02d", n%40)}}
		}
		check(b, server.Do(b.Context(), http.MethodPost, "/alert-rules", nil, rule, nil))
	}
	b.ReportMetric(percentOfACore(), "100-rules-%core")
}
