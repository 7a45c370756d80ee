// Package provisioning joins the reconciler's reports to what discovery sees: it makes a reported cluster
// appear, maps its destination, and follows it until its applications are healthy, or gone.
package provisioning

import (
	"cmp"
	"context"
	"log/slog"
	"reflect"
	"slices"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
	"argosy.example/argosy/internal/store"
)

// silence is how long a reconciler may go unheard before its timeline fails. A live one reports
// several times within it.
const silence = 2 * time.Minute

// Tracker takes reports on any replica, and tends timelines on one.
type Tracker struct {
	store *store.Store
	index *index.Index
}

// New makes a keeper.
func New(s *store.Store, x *index.Index) *Tracker { return &Tracker{store: s, index: x} }

// Report takes what the reconciler says of a cluster during the run with that id.
func (k *Tracker) Report(ctx context.Context, cluster, id string, report fleet.ClusterReport) error {
	if err := fleet.CheckName("a cluster", cluster); err != nil {
		return err
	}
	link, exists := k.index.Links()[cluster]
	next := store.Reported{ClusterFacts: report.ClusterFacts, Production: report.Production, Mapped: link.Reported.Mapped}
	if next.Address = cmp.Or(next.Address, link.Reported.Address); next.Address != link.Reported.Address {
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
		if err := k.store.SaveReported(ctx, cluster, next, class); err != nil {
			return err
		}
	}
	if report.Timeline != nil {
		err := k.store.UpdateTimeline(ctx, cluster, id, func(t *fleet.Timeline) {
			if t.TimelineReport, t.ReportedAt = *report.Timeline, time.Now().UTC(); t.Arrival == nil || t.Error != "" {
				t.Arrival = awaited(&t.TimelineReport)
			}
		})
		if err != nil {
			return err
		}
	}
	if next.Address == link.Reported.Address || k.isDeleted(cluster) {
		return nil
	}
	// Argo CD announces no new cluster, so ask; nor need its first application wait for a periodic list.
	for _, row := range k.index.InstanceRows() {
		if _, err := k.store.AskRefresh(ctx, row.Settings.Name); err != nil && fleet.CodeOf(err) != fleet.NotFound {
			return err
		}
	}
	return k.mapDestinations(ctx)
}

func (k *Tracker) isDeleted(cluster string) bool {
	latest := k.index.Links()[cluster].Timeline
	return latest != nil && latest.Action == fleet.TimelineDelete && latest.Status == fleet.Success
}

// mapDestinations ties each unmapped destination to the cluster that was reported at its address.
func (k *Tracker) mapDestinations(ctx context.Context) error {
	reported := map[string]store.Reported{}
	for cluster, link := range k.index.Links() {
		if link.Reported.Address != "" && !k.isDeleted(cluster) {
			reported[cluster] = link.Reported
		}
	}
	if len(reported) == 0 {
		return nil
	}
	for _, row := range k.index.InstanceRows() {
		instance := row.Settings.Name
		for _, d := range k.index.Destinations(instance) {
			// A token that may not list clusters knows only the name, under which the reconciler registers.
			said, found := reported[d.Suggestion]
			if !found || slices.Contains(said.Mapped, instance) || (d.Server != "" && !fleet.SameAddress(d.Server, said.Address)) {
				continue
			}
			said = k.index.Links()[d.Suggestion].Reported
			said.Mapped = append(slices.Clone(said.Mapped), instance)
			if err := k.store.Map(ctx, instance, d.ArgoCluster, d.Suggestion); err != nil {
				return err
			}
			if err := k.store.SaveReported(ctx, d.Suggestion, said, ""); err != nil {
				return err
			}
		}
	}
	return nil
}

// Run follows the timelines that have not ended, until ctx does.
func (k *Tracker) Run(ctx context.Context) {
	changes := k.index.Subscribe(ctx)
	ticker := time.NewTicker(500 * time.Millisecond)
	defer ticker.Stop()
	for remap, failing := true, false; ; {
		var err error
		if remap {
			err = k.mapDestinations(ctx)
		}
		if err = cmp.Or(err, k.advanceAll(ctx, time.Now().UTC())); err != nil && !failing && ctx.Err() == nil {
			slog.Warn("Could not follow clusters' timelines", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		change := changes.Take()
		failing = err != nil
		remap = failing || change.Topology || change.Everything || slices.ContainsFunc(change.Services, func(s index.ServiceChange) bool { return s.After.Unmapped })
	}
}

func (k *Tracker) advanceAll(ctx context.Context, now time.Time) error {
	open, err := k.store.OpenTimelines(ctx)
	for _, t := range open {
		services := slices.DeleteFunc(k.index.Select(fleet.Everything, &fleet.Filter{Cluster: []string{t.Cluster}}), func(s *fleet.Service) bool { return s.Unmapped })
		latest := k.index.Links()[t.Cluster].Timeline
		seen := view{now: now, services: k.index.Present(services), superseded: latest != nil && latest.ID != t.ID && now.Sub(t.ReportedAt) > steadyFor}
		next := t.Timeline
		if seen.advance(&next); reflect.DeepEqual(next, t.Timeline) {
			continue
		}
		err = cmp.Or(err, k.store.UpdateTimeline(ctx, t.Cluster, t.ID, seen.advance))
		// Its destination has gone from Argo CD, and a mapping left behind would keep it from being removed.
		if err == nil && len(services) == 0 && k.isDeleted(t.Cluster) {
			err = cmp.Or(k.store.UnmapCluster(ctx, t.Cluster), k.store.SaveReported(ctx, t.Cluster, store.Reported{}, ""))
		}
	}
	return err
}
