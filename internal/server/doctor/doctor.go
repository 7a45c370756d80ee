// Package doctor checks an installation's database, instances and agents, and names each remedy.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"argosy.example/argosy/internal/cluster/access"
	"argosy.example/argosy/internal/index"
	"argosy.example/argosy/internal/instance/registry"
	"argosy.example/argosy/internal/store"
)

const (
	// patience is for each subject, and width how many are checked at once.
	patience = 15 * time.Second
	width    = 64
)

// The results of a check.
const (
	OK      = "ok"
	Warning = "warning"
	Failed  = "failed"
)

// Check is one finding.
type Check struct {
	Subject string `json:"subject" doc:"server, database, instance/NAME or agent/CLUSTER."`
	Name    string `json:"check"`
	Result  string `json:"result" enum:"ok,warning,failed"`
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitzero" doc:"Absent when the result is ok."`
}

// report gathers the checks of one subject.
type report struct {
	subject string
	checks  []Check
}

func (r *report) add(name, result, message, remedy string) {
	r.checks = append(r.checks, Check{Subject: r.subject, Name: name, Result: result, Message: message, Remedy: remedy})
}

func (r *report) ok(name, format string, args ...any) {
	r.add(name, OK, fmt.Sprintf(format, args...), "")
}

// Doctor works on a server's parts.
type Doctor struct {
	Store   *store.Store
	Index   *index.Index
	Connect *registry.Manager
	// Reach is nil outside a server, where there are no tunnels.
	Reach *access.Clusters
}

// Run checks everything at once, so that one silent subject holds up no other.
func (d Doctor) Run(ctx context.Context) []Check {
	var reports []*report
	var running errgroup.Group
	running.SetLimit(width)
	start := func(subject string, check func(context.Context, *report)) {
		r := &report{subject: subject}
		reports = append(reports, r)
		running.Go(func() error {
			ctx, cancel := context.WithTimeout(ctx, patience)
			defer cancel()
			check(ctx, r)
			return nil
		})
	}
	start("database", d.checkDatabase)
	for _, row := range d.Index.InstanceRows() {
		start("instance/"+row.Settings.Name, func(ctx context.Context, r *report) { d.checkInstance(ctx, r, row) })
	}
	links := d.Index.Links()
	for _, cluster := range slices.Sorted(maps.Keys(links)) {
		if link := links[cluster]; link.TokenHash != "" {
			start("agent/"+cluster, func(ctx context.Context, r *report) { d.checkAgent(ctx, r, cluster, link) })
		}
	}
	_ = running.Wait() // none fails
	var checks []Check
	for _, r := range reports {
		checks = append(checks, r.checks...)
	}
	return checks
}

// Visit checks from the data alone, and changes none of it.
func Visit(ctx context.Context, where store.Options) []Check {
	r := report{subject: "database"}
	opening, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	s, err := store.Visit(opening, where)
	var x *index.Index
	if err == nil {
		defer s.Close()
		x, err = index.Open(opening, s)
	}
	switch {
	case errors.Is(err, store.ErrOlderFormat):
		r.add("format", Warning, err.Error(), "Run 'argosy backup', then start the server.")
	case err != nil:
		r.add("open", Failed, err.Error(), "Check that the database runs, and give this command the server's own --data-dir or --database, and its ARGOSY_ENCRYPTION_KEY. The server cannot start until the data opens.")
	default:
		manager := registry.New(s, x)
		defer manager.Close()
		return Doctor{Store: s, Index: x, Connect: manager}.Run(ctx)
	}
	return r.checks
}
