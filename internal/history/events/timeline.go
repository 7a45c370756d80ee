// Package events keeps the timeline: what happened to services, clusters and instances. Its collector
// adds what no observation of Argo CD tells, such as Kubernetes' warnings.
package events

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
	"argosy.example/argosy/internal/store"
)

// DefaultRetention is how long events and samples are kept.
const DefaultRetention = 12 * 7 * 24 * time.Hour

// Observer reads the timeline, adds to it and expires it. It is safe for concurrent use.
type Observer struct {
	store *store.Store
	index *index.Index
}

// New makes an observer.
func New(s *store.Store, x *index.Index) *Observer {
	return &Observer{store: s, index: x}
}

// Expire applies retention.
func (o *Observer) Expire(ctx context.Context, now time.Time, retention time.Duration) error {
	return errors.Join(o.store.DeleteEventsBefore(ctx, now.Add(-retention)), o.store.ExpireSamples(ctx, now, retention))
}

// Timeline gives a page of events, newest first, and what to pass as After for the next.
func (o *Observer) Timeline(ctx context.Context, scope fleet.Scope, subject Subject, q api.TimelineQuery) (events []api.TimelineEvent, next string, err error) {
	query := store.EventQuery{Since: q.Since, Until: q.Until, Search: q.Text, Limit: q.Limit + 1}
	for _, kind := range q.Kinds {
		if kind = strings.ToLower(strings.TrimSpace(kind)); !slices.Contains(fleet.EventKinds, kind) {
			return nil, "", fleet.Errorf(fleet.Invalid, "%q is no kind of event. Use one of %s.", kind, strings.Join(fleet.EventKinds, ", "))
		}
		query.Kinds = append(query.Kinds, kind)
	}
	if len(query.Kinds) == 0 {
		query.Kinds = fleet.EventKinds
	}
	if q.After != "" {
		var millis, id int64
		if _, err := fmt.Sscanf(q.After, "%d_%d", &millis, &id); err != nil {
			return nil, "", fleet.Errorf(fleet.Invalid, "after must be the next of an earlier page.")
		}
		query.Before = &fleet.Event{At: time.UnixMilli(millis), ID: id}
	}
	if query.Services, query.All, err = subject.ServiceIDs(o.index, scope); err != nil {
		return nil, "", err
	}
	if subject.Service == nil && scope.All() {
		query.Services = append(query.Services, 0) // what befalls a cluster or an instance may bear on any service
	}
	rows, err := o.store.Events(ctx, query)
	if len(rows) > q.Limit {
		rows = rows[:q.Limit]
		next = fmt.Sprintf("%d_%d", rows[q.Limit-1].At.UnixMilli(), rows[q.Limit-1].ID)
	}
	for _, row := range rows {
		event := api.TimelineEvent{Event: row}
		if service, found := o.index.ByID(scope, row.ServiceID); found {
			event.Service, event.Cluster, event.Environment = &service.ServiceKey, service.Cluster, service.Environment
			if row.Run != 0 {
				if run, err := o.store.Run(ctx, &service, row.Run); err == nil {
					event.Actor = run.Actor
				}
			}
		}
		events = append(events, event)
	}
	return events, next, err
}

// audited are the audit log's actions that are events too, and what each says.
var audited = map[string]struct{ kind, message string }{
	"pause":           {fleet.EventAction, "Auto-sync was paused."},
	"resume":          {fleet.EventAction, "Auto-sync was resumed."},
	"cancel":          {fleet.EventAction, "The running operation was told to stop."},
	"rollback":        {fleet.EventAction, "A rollback was asked for."},
	"resource-action": {fleet.EventAction, "A resource action ran:"},
	"add-instance":    {fleet.EventCluster, "The instance %s was connected."},
	"remove-instance": {fleet.EventCluster, "The instance %s was removed."},
	"map-destination": {fleet.EventCluster, "A destination of %s was mapped:"},
	"add-cluster":     {fleet.EventCluster, "The cluster %s was added:"},
	"update-cluster":  {fleet.EventCluster, "The cluster %s was changed:"},
	"remove-cluster":  {fleet.EventCluster, "The cluster %s was removed."},
}

// Note puts an entry of the audit log on the timeline, if it changed the fleet.
func (o *Observer) Note(ctx context.Context, entry fleet.AuditEntry) error {
	form, known := audited[entry.Action]
	if !known || entry.Result != fleet.AuditOK {
		return nil
	}
	words := []string{strings.Replace(form.message, "%s", entry.Target, 1), entry.Detail}
	if entry.Reason != "" {
		words = append(words, "Reason: "+entry.Reason)
	}
	event := fleet.Event{At: entry.At, Kind: form.kind, Actor: entry.Actor, Message: strings.Join(strings.Fields(strings.Join(words, " ")), " ")}
	if form.kind == fleet.EventAction {
		service, err := o.index.Resolve(fleet.Everything, entry.Target, true)
		if err != nil {
			return err
		}
		event.ServiceID = service.ID
	}
	return o.store.AddEvents(ctx, event)
}
