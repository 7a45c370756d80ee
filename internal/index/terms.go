package index

import (
	"strings"

	"argosy.example/argosy/internal/fleet"
)

// Dimension is something that services are filtered and counted by.
type Dimension string

// The dimensions. A label's value is KEY=VALUE.
const (
	ByStatus          Dimension = "status"
	ByHealth          Dimension = "health"
	BySync            Dimension = "sync"
	ByInstance        Dimension = "instance"
	ByProject         Dimension = "project"
	ByCluster         Dimension = "cluster"
	ByEnvironment     Dimension = "env"
	ByEnvironmentID   Dimension = "environmentId"
	ByEnvironmentType Dimension = "environmentType"
	ByArgoProject     Dimension = "argoProject"
	ByApplicationSet  Dimension = "applicationSet"
	ByParent          Dimension = "parent"
	ByOrganization    Dimension = "organization"
	ByLabel           Dimension = "label"
	// ByFlag has the values problem, paused, unclassified and unmapped.
	ByFlag Dimension = "flag"
	// byOwner lets an organization filter match a repository's outer groups too. It is not counted.
	byOwner Dimension = "owner"
)

// term numbers one value of one dimension, so that filtering and counting are array look-ups.
type term uint32

type termKey struct {
	dimension Dimension
	value     string
}

type dictionary struct {
	ids    map[termKey]term
	terms  []termKey
	counts []int32 // of the live services that have each term
	// groups has the terms that are alternatives in a filter, so that compiling one reads no others.
	groups map[termKey][]member
	commons
	built int // how many terms it had when it was last made anew
}

type member struct {
	id     term
	folded string
}

func newDictionary() *dictionary {
	return &dictionary{ids: map[termKey]term{}, groups: map[termKey][]member{}, commons: newCommons()}
}

func (d *dictionary) add(key termKey) term {
	id, folded := term(len(d.terms)), strings.ToLower(key.value) // far below 2^32
	d.ids[key], d.terms, d.counts = id, append(d.terms, key), append(d.counts, 0)
	if key.dimension == byOwner {
		key.dimension = ByOrganization
	}
	group := groupKey(key.dimension, folded)
	d.groups[group] = append(d.groups[group], member{id, folded})
	return id
}

// isBloated reports whether values that came and went, such as version labels, have piled up.
func (d *dictionary) isBloated(services int) bool {
	return len(d.terms)+d.size() > 2*d.built+8*services+1000
}

func (d *dictionary) of(s *fleet.Service) []term {
	terms := make([]term, 0, 14+len(s.Labels))
	add := func(dimension Dimension, values ...string) {
		for _, value := range values {
			if value == "" {
				continue
			}
			key := termKey{dimension, value}
			id, known := d.ids[key]
			if !known {
				id = d.add(key)
			}
			terms = append(terms, id)
		}
	}
	add(ByStatus, string(s.Status))
	add(ByHealth, s.Health)
	add(BySync, s.Sync)
	add(ByInstance, s.Instance)
	add(ByProject, s.Project)
	add(ByCluster, s.Cluster)
	add(ByEnvironment, s.Environment)
	add(ByEnvironmentID, s.EnvironmentID)
	add(ByEnvironmentType, s.EnvironmentType)
	add(ByArgoProject, s.ArgoProject)
	add(ByApplicationSet, s.ApplicationSet)
	add(ByParent, s.Parent)
	add(ByOrganization, s.Organizations...)
	for _, source := range s.Sources {
		if owners := source.Owners(); len(owners) > 1 {
			add(byOwner, owners[1:]...)
		}
	}
	for key, value := range s.Labels {
		add(ByLabel, key+"="+value)
	}
	flag := func(name string, set bool) {
		if set {
			add(ByFlag, name)
		}
	}
	flag("problem", s.Problem != nil)
	flag("paused", s.Pause != nil)
	flag("unclassified", s.Unclassified)
	flag("unmapped", s.Unmapped)
	return terms
}
