// Package provisioning joins the reconciler's reports to what discovery sees: it makes a reported cluster
// appear, maps its destination, and follows it until its applications are healthy, or gone.
package provisioning

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
	"argosy.example/argosy/internal/lib/loop"
	"argosy.example/argosy/internal/store"
)

// reportTimeout is how long a reconciler may go unheard before its timeline fails. A live one reports
// several times within it.
const reportTimeout = 2 * time.Minute

// Store is where reports, timelines and mappings are kept.
type Store interface {
	Timelines(ctx context.Context, cluster string, limit int) ([]fleet.Timeline, error)
	AskRefresh(ctx context.Context, name string) (asked int64, err error)
	Map(ctx context.Context, instance string, destination fleet.ArgoCluster, cluster string) error
	OpenTimelines(ctx context.Context) ([]store.OpenTimeline, error)
	SaveReported(ctx context.Context, cluster string, reported store.Reported, class fleet.Class) error
	UnmapCluster(ctx context.Context, cluster string) error
	UpdateTimeline(ctx context.Context, cluster, id string, change func(*fleet.Timeline)) error
}

// Tracker takes the reconciler's reports on any replica, and advances clusters' timelines on one.
type Tracker struct {
	store Store
	index *index.Index
}

// New makes a tracker.
func New(s Store, x *index.Index) *Tracker { return &Tracker{store: s, index: x} }

// Report takes what the reconciler says of a cluster during the run with that id.
func (tr *Tracker) Report(ctx context.Context, cluster, id string, report fleet.ClusterReport) error {
	if err := fleet.CheckName("a cluster", cluster); err != nil {
		return err
	}
	link, exists := tr.index.Links()[cluster]
	next := store.Reported{ClusterFacts: report.ClusterFacts, Production: report.Production, Mapped: link.Reported.Mapped}
	next.Address = cmp.Or(next.Address, link.Reported.Address)
	if next.Address != link.Reported.Address {
		next.Mapped = nil
	}
	isProduction := func(said *bool) bool { return said != nil && *said }
	var class fleet.Class
	switch {
	case isProduction(next.Production):
		class = fleet.ClassProduction
	case next.Production != nil || isProduction(link.Reported.Production):
		class = fleet.ClassStaging
	}
	if !exists || !reflect.DeepEqual(next, link.Reported) {
		if err := tr.store.SaveReported(ctx, cluster, next, class); err != nil {
			return err
		}
	}
	if report.Timeline != nil {
		err := tr.store.UpdateTimeline(ctx, cluster, id, func(t *fleet.Timeline) {
			t.TimelineReport, t.ReportedAt = *report.Timeline, time.Now().UTC()
			if t.Arrival == nil || t.Error != "" {
				t.Arrival = awaited(&t.TimelineReport)
			}
		})
		if err != nil {
			return err
		}
	}
	if next.Address == link.Reported.Address || tr.isDeleted(cluster) {
		return nil
	}
	// Argo CD announces no new cluster, so ask; nor need its first application wait for a periodic list.
	for _, row := range tr.index.InstanceRows() {
		if _, err := tr.store.AskRefresh(ctx, row.Settings.Name); err != nil && fleet.CodeOf(err) != fleet.NotFound {
			return err
		}
	}
	return tr.mapDestinations(ctx)
}

func (tr *Tracker) isDeleted(cluster string) bool {
	latest := tr.index.Links()[cluster].Timeline
	return latest != nil && latest.Action == fleet.TimelineDelete && latest.Status == fleet.Success
}

// mapDestinations ties each unmapped destination to the cluster that was reported at its address.
func (tr *Tracker) mapDestinations(ctx context.Context) error {
	reported := map[string]store.Reported{}
	for cluster, link := range tr.index.Links() {
		if link.Reported.Address != "" && !tr.isDeleted(cluster) {
			reported[cluster] = link.Reported
		}
	}
	if len(reported) == 0 {
		return nil
	}
	for _, row := range tr.index.InstanceRows() {
		instance := row.Settings.Name
		for _, d := range tr.index.Destinations(instance) {
			// A token that may not list clusters knows only the name, under which the reconciler registers.
			said, found := reported[d.Suggestion]
			if !found || slices.Contains(said.Mapped, instance) || (d.Server != "" && !fleet.SameAddress(d.Server, said.Address)) {
				continue
			}
			said = tr.index.Links()[d.Suggestion].Reported
			said.Mapped = append(slices.Clone(said.Mapped), instance)
			if err := tr.store.Map(ctx, instance, d.ArgoCluster, d.Suggestion); err != nil {
				return err
			}
			if err := tr.store.SaveReported(ctx, d.Suggestion, said, ""); err != nil {
				return err
			}
		}
	}
	return nil
}

// Run follows the timelines that have not ended, until ctx does.
func (tr *Tracker) Run(ctx context.Context) {
	changes := tr.index.Subscribe(ctx)
	remap := true
	loop.Every(ctx, "follow clusters' timelines", 500*time.Millisecond, func(ctx context.Context) (err error) {
		change := changes.Take()
		unmapped := slices.ContainsFunc(change.Services, func(s index.ServiceChange) bool { return s.After.Unmapped })
		if remap || change.Topology || change.Everything || unmapped {
			err = tr.mapDestinations(ctx)
		}
		err = cmp.Or(err, tr.advanceAll(ctx, time.Now().UTC()))
		remap = err != nil
		return err
	})
}

func (tr *Tracker) advanceAll(ctx context.Context, now time.Time) error {
	open, err := tr.store.OpenTimelines(ctx)
	for _, t := range open {
		services := slices.DeleteFunc(tr.index.Select(fleet.Everything, &fleet.Filter{Cluster: []string{t.Cluster}}),
			func(s *fleet.Service) bool { return s.Unmapped })
		latest := tr.index.Links()[t.Cluster].Timeline
		seen := view{
			now: now, services: tr.index.Present(services), superseded: latest != nil && latest.ID != t.ID && now.Sub(t.ReportedAt) > steadyFor,
		}
		next := t.Timeline
		seen.advance(&next)
		if reflect.DeepEqual(next, t.Timeline) {
			continue
		}
		err = cmp.Or(err, tr.store.UpdateTimeline(ctx, t.Cluster, t.ID, seen.advance))
		// Its destination has gone from Argo CD, and a mapping left behind would keep it from being removed.
		if err == nil && len(services) == 0 && tr.isDeleted(t.Cluster) {
			err = cmp.Or(tr.store.UnmapCluster(ctx, t.Cluster), tr.store.SaveReported(ctx, t.Cluster, store.Reported{}, ""))
		}
	}
	return err
}
