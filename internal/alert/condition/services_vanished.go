package condition

import (
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/lib/text"
)

var servicesVanished = &Condition{
	Name:        "services-vanished",
	Description: "Within an hour, an instance shrank by a fifth of its services and at least five, or lost all of them.",
	Recommended: true,
	Reads:       Vanished,
	OfInstance: func(i *fleet.Instance, in Inputs) (State, string) {
		lost := in.Vanished(i.Name).Lost(i.Services)
		return unlessStale(i, lost > 0), text.Count(lost, "service") + " vanished within an hour."
	},
	Ended:   "No more are vanishing. Those that went may still be gone.",
	Preview: Preview{Shrinkage: true},
}

// Shrinkage is how many more services an instance had than it has now: at the start of VanishWindow,
// and at most within it. Services that came and went in that time, such as previews, count only in the second.
type Shrinkage struct{ SinceStart, SincePeak int }

// Undo takes one event of the instance's services back. They must come newest first.
func (s *Shrinkage) Undo(event *fleet.Event) {
	if event.To == "" {
		s.SinceStart++
	} else {
		s.SinceStart--
	}
	s.SincePeak = max(s.SincePeak, s.SinceStart)
}

// Lost is how many services have vanished, or 0 if they are too few to tell of.
func (s Shrinkage) Lost(remaining int) int {
	const least = 5
	switch {
	case s.SinceStart >= least && 4*s.SinceStart >= remaining:
		return s.SinceStart
	case remaining == 0 || (s.SincePeak >= least && s.SincePeak >= remaining):
		return s.SincePeak
	}
	return 0
}
