package diagnose

import (
	"context"
	"strings"
	"time"

	"argosy.example/argosy/internal/fleet"
)

const maxAcknowledgement = 90 * 24 * time.Hour

// Acknowledge keeps the services' problems out of the way until the given end, or until each recovers.
func (d *Diagnoser) Acknowledge(ctx context.Context, services []*fleet.Service, a fleet.Acknowledgement) error {
	a.At, a.Until, a.Note = time.Now().UTC(), a.Until.UTC(), strings.TrimSpace(a.Note)
	switch left := time.Until(a.Until); {
	case a.Note == "":
		return fleet.Errorf(fleet.Invalid, "An acknowledgement needs a note. Say what is known, and who is on it.")
	case left <= 0 || left > maxAcknowledgement:
		return fleet.Errorf(fleet.Invalid, "An acknowledgement must end in the future, and within 90 days.")
	}
	for _, s := range services {
		if s.Problem == nil && s.Health != fleet.Progressing {
			return fleet.Errorf(fleet.Conflict, "%s is not failing, so there is nothing to acknowledge.", s.Name)
		}
		if err := d.setAcknowledgement(ctx, s, &a); err != nil {
			return err
		}
	}
	return nil
}

// Withdraw ends a service's acknowledgement.
func (d *Diagnoser) Withdraw(ctx context.Context, service *fleet.Service) error {
	return d.setAcknowledgement(ctx, service, nil)
}

func (d *Diagnoser) setAcknowledgement(ctx context.Context, service *fleet.Service, a *fleet.Acknowledgement) error {
	return d.store.UpdateMarks(ctx, service.ID, func(marks *fleet.Marks) error {
		marks.Acknowledgement = a
		return nil
	})
}
