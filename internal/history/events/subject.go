package events

import (
	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/index"
)

// Subject is one service if Service is set, else those that Filter matches.
type Subject struct {
	Service *fleet.Service
	Filter  fleet.Filter
}

// ServiceIDs gives the ids within scope, gone services' too, and whether the subject is the whole fleet.
func (s *Subject) ServiceIDs(x *index.Index, scope fleet.Scope) (ids []int64, all bool, err error) {
	if s.Service != nil {
		return []int64{s.Service.ID}, false, nil
	}
	if err := s.Filter.Check(); err != nil {
		return nil, false, err
	}
	return x.MatchingIDs(scope, &s.Filter), scope.All() && s.Filter.IsZero(), nil
}
