package argocd

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"time"

	"github.com/robfig/cron/v3"

	"argosy.example/argosy/internal/fleet"
)

// SyncWindow is a recurring time in which an Argo CD project allows or denies syncs.
type SyncWindow struct {
	Kind       string `json:"kind"`
	Schedule   string `json:"schedule"`
	Duration   string `json:"duration"`
	ManualSync bool   `json:"manualSync"`
	// TimeZone is known only to a token that may read the project.
	TimeZone *string `json:"timeZone"`
}

// SyncWindows are those that apply to an application.
type SyncWindows struct {
	Active   []SyncWindow `json:"activeWindows"`
	Assigned []SyncWindow `json:"assignedWindows"`
	// CanSync is for a sync or rollback by a person.
	CanSync bool `json:"canSync"`
}

// SyncWindows reads an application's windows and, where they block and the token may, their time zones.
func (c *Client) SyncWindows(ctx context.Context, key fleet.ServiceKey, project string) (SyncWindows, error) {
	windows := SyncWindows{CanSync: true}
	if err := c.get(ctx, appPath(key)+"/syncwindows", appQuery(key), &windows); err != nil || windows.CanSync {
		return windows, err
	}
	var reply struct {
		Spec struct {
			Windows []SyncWindow `json:"syncWindows"`
		} `json:"spec"`
	}
	_ = c.get(ctx, "/api/v1/projects/"+url.PathEscape(project), nil, &reply) // without it, the zones stay unknown
	for _, list := range [][]SyncWindow{windows.Active, windows.Assigned} {
		for i := range list {
			for _, whole := range reply.Spec.Windows {
				if w := &list[i]; whole.Kind == w.Kind && whole.Schedule == w.Schedule && whole.Duration == w.Duration {
					w.TimeZone = cmp.Or(whole.TimeZone, new("UTC"))
				}
			}
		}
	}
	return windows, nil
}

// Explain says which window blocks syncs, and until when.
func (s *SyncWindows) Explain(now time.Time) string {
	for _, w := range s.Active {
		if w.Kind == "deny" && !w.ManualSync {
			return fmt.Sprintf("The deny window %s is active%s.", w.title(), w.end(now))
		}
	}
	for _, w := range s.Assigned {
		if schedule, _, ok := w.parse(); ok && w.Kind == "allow" {
			return fmt.Sprintf("Syncs are allowed only in windows, and %s next opens at %s.", w.title(), w.clock(schedule.Next(now.In(w.zone()))))
		}
	}
	return "A sync window is in force."
}

func (w *SyncWindow) title() string { return fmt.Sprintf("%q for %s", w.Schedule, w.Duration) }

func (w *SyncWindow) parse() (_ cron.Schedule, length time.Duration, ok bool) {
	schedule, err := cron.ParseStandard(w.Schedule)
	length, _ = time.ParseDuration(w.Duration)
	return schedule, length, err == nil && length > 0
}

func (w *SyncWindow) zone() *time.Location {
	if w.TimeZone != nil {
		if zone, err := time.LoadLocation(*w.TimeZone); err == nil {
			return zone
		}
	}
	return time.UTC
}

func (w *SyncWindow) clock(at time.Time) string {
	text := at.Format("2006-01-02 15:04 MST")
	if w.TimeZone == nil || w.zone().String() != *w.TimeZone {
		text += ", if its schedule is in UTC"
	}
	return text
}

// end follows the window through openings that overlap.
func (w *SyncWindow) end(now time.Time) string {
	schedule, length, ok := w.parse()
	if !ok {
		return ""
	}
	const horizon = 35 * 24 * time.Hour
	now = now.In(w.zone())
	end := now
	for start := schedule.Next(now.Add(-length)); !start.IsZero() && !start.After(end); start = schedule.Next(start) {
		end = start.Add(length)
		if end.Sub(now) > horizon+length {
			return ", and opens again before it ends"
		}
	}
	if end.Equal(now) {
		return "; Argosy cannot tell until when, since it cannot read its time zone"
	}
	return " until " + w.clock(end)
}
