package server

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
)

// seedDemoHistory gives the demo's imported runs the weeks of events and samples that would have
// gone with them, and adds the sensible alert rules.
func (i *installation) seedDemoHistory(ctx context.Context) {
	err := i.Index.Until(ctx, func() (bool, error) {
		return !slices.ContainsFunc(i.Index.InstanceRows(), func(row store.InstanceRow) bool { return !row.Current }), nil
	})
	if err == nil {
		_, err = i.Alerts.AddRecommended(ctx, fleet.Filter{}, nil)
	}
	if err == nil {
		err = i.seedPast(ctx, time.Now())
	}
	if err != nil && ctx.Err() == nil {
		slog.Warn("The demo has no history", "error", err)
	}
}

func (i *installation) seedPast(ctx context.Context, now time.Time) error {
	var events []fleet.Event
	firstRuns := map[int64]time.Time{}
	for _, service := range i.Index.Select(fleet.Everything, &fleet.Filter{}) {
		runs, err := i.Store.Runs(ctx, store.RunQuery{Services: []int64{service.ID}, Until: now.Add(-time.Minute), Limit: 20})
		if err != nil {
			return err
		}
		if err := i.seedRestarts(ctx, service, now); err != nil {
			return err
		}
		if len(runs) > 0 {
			events, firstRuns[service.ID] = append(events, demoEvents(service, runs)...), runs[len(runs)-1].StartedAt
		}
	}
	if err := i.Store.AddEvents(ctx, events...); err != nil {
		return err
	}
	// The time before an import reads as unknown, and here it is known.
	if err := i.Store.DeleteEventsOfKind(ctx, fleet.EventImported); err != nil {
		return err
	}
	for id, since := range firstRuns {
		if err := i.Store.AddSamples(ctx, demoSamples(id, since, now)...); err != nil {
			return err
		}
	}
	return nil
}

// seedRestarts spreads the restarts that a service's pods have had over their lives.
func (i *installation) seedRestarts(ctx context.Context, service *fleet.Service, now time.Time) error {
	if service.Health == fleet.Healthy {
		return nil
	}
	subject, err := i.Inspect.Subject(*service)
	if err != nil {
		return err
	}
	pods, _ := subject.Pods(ctx) // some of the demo's services cannot be looked into
	var samples []store.Sample
	for _, pod := range pods {
		for n := range pod.Restarts {
			at := now.Add(-now.Sub(pod.CreatedAt) * time.Duration(n) / time.Duration(pod.Restarts))
			samples = append(samples, store.Sample{ServiceID: service.ID, At: at, Restarts: 1})
		}
	}
	return i.Store.AddSamples(ctx, samples...)
}

func demoEvents(service *fleet.Service, runs []store.ServiceRun) (events []fleet.Event) {
	health := ""
	turn := func(at time.Time, to string) {
		event := fleet.Event{
			ServiceID: service.ID, At: at, Kind: fleet.EventHealth, From: health, To: to,
			Warning: to == fleet.Degraded, Message: fmt.Sprintf("Health went from %s to %s.", health, to),
		}
		if health == "" {
			event.Kind, event.Message = fleet.EventService, "The application appeared."
		}
		events, health = append(events, event), to
	}
	for n, run := range slices.Backward(runs) {
		events = append(events, fleet.Event{
			ServiceID: service.ID, At: run.StartedAt, Kind: fleet.EventRun, Run: run.Number, To: run.Result(),
			Warning: run.Status == fleet.Failed, Message: run.Describe(),
		})
		turn(run.StartedAt.Add(time.Second), fleet.Progressing)
		settled := run.StartedAt.Add(40 * time.Second)
		if n > 0 && (service.ID+int64(n))%9 == 0 && runs[n-1].StartedAt.Sub(run.StartedAt) > 4*time.Hour {
			turn(settled, fleet.Degraded)
			settled = settled.Add(time.Duration(20+service.ID%7*25) * time.Minute)
		}
		if n > 0 {
			turn(settled, fleet.Healthy)
		} else if service.Health != fleet.Progressing {
			turn(settled, service.Health)
		}
	}
	return events
}

func demoSamples(id int64, since, now time.Time) (samples []store.Sample) {
	// Just enough for each bar of the dashboard's periods, up to four weeks.
	periods := []time.Duration{time.Hour, 24 * time.Hour, 7 * 24 * time.Hour, 28 * 24 * time.Hour}
	for ago := store.FineSpan; now.Add(-ago).After(since) && len(periods) > 0; {
		at := now.Add(-ago)
		load := 1 + 0.35*math.Sin(float64(at.Hour()+int(id%3))/24*2*math.Pi)
		samples = append(samples, store.Sample{
			ServiceID: id, At: at, Measured: 1, Millicores: int64(load * float64(40+id%9*25)),
			Bytes: int64((3 + load) * float64(30+id%5*12) * (1 << 20)),
		})
		ago += max(store.FineSpan, periods[0]/96)
		if ago > periods[0] {
			periods = periods[1:]
		}
	}
	return samples
}
