package index

import (
	"cmp"
	"slices"
	"time"

	"argosy.example/argosy/internal/fleet"
	"argosy.example/argosy/internal/store"
)

// NewCounts has a zero for every status.
func NewCounts() map[fleet.Status]int {
	counts := make(map[fleet.Status]int, len(fleet.Statuses))
	for _, status := range fleet.Statuses {
		counts[status] = 0
	}
	return counts
}

func addOnce(names []string, name string) []string {
	if at, found := slices.BinarySearch(names, name); !found {
		return slices.Insert(names, at, name)
	}
	return names
}

// Environments lists the environments of the services that match. Each exists only through them.
func (x *Index) Environments(scope fleet.Scope, filter *fleet.Filter) []fleet.Environment {
	services := x.Select(scope, filter)
	x.mu.RLock()
	notes := x.notes
	x.mu.RUnlock()
	environments, positions := []fleet.Environment{}, map[string]int{}
	for _, s := range services {
		at, seen := positions[s.EnvironmentID]
		if !seen {
			at = len(environments)
			positions[s.EnvironmentID] = at
			environments = append(environments, fleet.Environment{
				ID: s.EnvironmentID, Namespace: s.Environment, Cluster: s.Cluster, Project: s.Project, Type: s.EnvironmentType,
				Unclassified: s.Unclassified, Unmapped: s.Unmapped, Counts: NewCounts(), EnvironmentNote: notes[s.EnvironmentID],
			})
		}
		environment := &environments[at]
		environment.Services++
		environment.Counts[s.Status]++
		environment.Instances = addOnce(environment.Instances, s.Instance)
	}
	slices.SortFunc(environments, func(a, b fleet.Environment) int {
		return cmp.Or(cmp.Compare(a.Project, b.Project), cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Namespace, b.Namespace),
			cmp.Compare(a.ID, b.ID))
	})
	return environments
}

// NoteRows gives the rows that put a note on an environment: one for each way in which its
// services, and its earlier notes, name it.
func (x *Index) NoteRows(environmentID string, note fleet.EnvironmentNote) []store.NoteRow {
	type anchor struct {
		instance    string
		destination fleet.Destination
	}
	anchors := map[anchor]bool{}
	for _, s := range x.Select(fleet.Everything, &fleet.Filter{EnvironmentID: []string{environmentID}}) {
		anchors[anchor{s.Instance, s.Destination}] = true
	}
	x.mu.RLock()
	defer x.mu.RUnlock()
	for _, old := range x.rows.Notes {
		if x.topology.Place(old.Instance, old.Destination).EnvironmentID == environmentID {
			anchors[anchor{old.Instance, old.Destination}] = true
		}
	}
	var rows []store.NoteRow
	for a := range anchors {
		rows = append(rows, store.NoteRow{Instance: a.instance, Destination: a.destination, Note: note})
	}
	return rows
}

// NotesDue gives the notes whose environment has gone or come back, with VacantSince set to say
// so, and those that have been vacant too long.
func (x *Index) NotesDue(now time.Time) []store.NoteRow {
	x.mu.RLock()
	defer x.mu.RUnlock()
	if len(x.rows.Notes) == 0 {
		return nil
	}
	occupied := map[string]bool{}
	for _, e := range x.live {
		occupied[e.service.EnvironmentID] = true
	}
	var due []store.NoteRow
	for _, note := range x.rows.Notes {
		present := occupied[x.topology.Place(note.Instance, note.Destination).EnvironmentID]
		wasVacant := !note.VacantSince.IsZero()
		switch {
		case present && wasVacant:
			note.VacantSince = time.Time{}
		case !present && !wasVacant:
			note.VacantSince = now
		case present || now.Sub(note.VacantSince) < fleet.NoteKeptFor:
			continue
		}
		due = append(due, note)
	}
	return due
}

// Clusters lists the clusters, and the unmapped destinations that stand in for some. A limited
// scope sees those that have a service within it.
func (x *Index) Clusters(scope fleet.Scope) []fleet.Cluster {
	x.mu.RLock()
	defer x.mu.RUnlock()
	type clusterKey struct{ name, owner string }
	found := map[clusterKey]*fleet.Cluster{}
	ensure := func(key clusterKey, class fleet.Class) *fleet.Cluster {
		if found[key] == nil {
			found[key] = &fleet.Cluster{
				Name: key.name, Class: class, Production: class == fleet.ClassProduction, Unclassified: class == fleet.ClassUnclassified,
				Unmapped: key.owner != "", Instance: key.owner, Counts: NewCounts(),
			}
		}
		return found[key]
	}
	if scope.All() {
		for name := range x.rows.Classes {
			ensure(clusterKey{name: name}, x.topology.ClassOf(name))
		}
		for _, row := range x.instances {
			host := ensure(clusterKey{name: row.Settings.Cluster}, x.topology.ClassOf(row.Settings.Cluster))
			host.Hosts, host.Instances = addOnce(host.Hosts, row.Settings.Name), addOnce(host.Instances, row.Settings.Name)
		}
	}
	for k, n := range x.statusCountsOf(scope) {
		key := clusterKey{name: k.cluster}
		if k.unmapped {
			key.owner = k.instance
		}
		cluster := ensure(key, k.class)
		cluster.Services += n
		cluster.Counts[k.status] += n
		cluster.Instances = addOnce(cluster.Instances, k.instance)
	}
	clusters := make([]fleet.Cluster, 0, len(found))
	for _, cluster := range found {
		cluster.ClusterDetail = x.clusterDetail(cluster, scope)
		clusters = append(clusters, *cluster)
	}
	slices.SortFunc(clusters, func(a, b fleet.Cluster) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Instance, b.Instance))
	})
	return clusters
}
