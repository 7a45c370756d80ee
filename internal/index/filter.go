package index

import (
	"slices"
	"strings"

	"argosy.example/argosy/internal/fleet"
)

// Filter picks services. Values of one dimension, or of one label key, are alternatives; all else
// must hold together. Letter case and outer spaces do not count.
type Filter struct {
	Search          string   `json:"search,omitzero" query:"search" maxLength:"200" doc:"Words that must each be in the name or a repository URL."`
	Status          []string `json:"status,omitzero" query:"status,explode" doc:"success, failed, running, pending or cancelled."`
	Health          []string `json:"health,omitzero" query:"health,explode"`
	Sync            []string `json:"sync,omitzero" query:"sync,explode"`
	Instance        []string `json:"instance,omitzero" query:"instance,explode"`
	Project         []string `json:"project,omitzero" query:"project,explode"`
	Cluster         []string `json:"cluster,omitzero" query:"cluster,explode"`
	Environment     []string `json:"env,omitzero" query:"env,explode" doc:"A destination namespace."`
	EnvironmentID   []string `json:"environmentId,omitzero" query:"environmentId,explode"`
	EnvironmentType []string `json:"environmentType,omitzero" query:"environmentType,explode" doc:"PRODUCTION or STAGING."`
	ArgoProject     []string `json:"argoProject,omitzero" query:"argoProject,explode"`
	ApplicationSet  []string `json:"applicationSet,omitzero" query:"applicationSet,explode"`
	Parent          []string `json:"parent,omitzero" query:"parent,explode"`
	Organization    []string `json:"organization,omitzero" query:"organization,explode"`
	Label           []string `json:"label,omitzero" query:"label,explode" doc:"KEY=VALUE, or KEY for any value."`
	Flag            []string `json:"flag,omitzero" query:"flag,explode" doc:"problem, paused, unclassified or unmapped."`
	Image           string   `json:"image,omitzero" query:"image" maxLength:"300" doc:"Text in one of its images."`
}

// Dimensions gives the filter's lists by dimension.
func (f *Filter) Dimensions() map[Dimension]*[]string {
	return map[Dimension]*[]string{
		ByStatus: &f.Status, ByHealth: &f.Health, BySync: &f.Sync, ByInstance: &f.Instance, ByProject: &f.Project,
		ByCluster: &f.Cluster, ByEnvironment: &f.Environment, ByEnvironmentID: &f.EnvironmentID,
		ByEnvironmentType: &f.EnvironmentType, ByArgoProject: &f.ArgoProject, ByApplicationSet: &f.ApplicationSet,
		ByParent: &f.Parent, ByOrganization: &f.Organization, ByLabel: &f.Label, ByFlag: &f.Flag,
	}
}

// IsZero reports whether the filter leaves out nothing.
func (f *Filter) IsZero() bool {
	for _, values := range f.Dimensions() {
		if slices.ContainsFunc(*values, func(value string) bool { return fold(value) != "" }) {
			return false
		}
	}
	return fold(f.Search) == "" && fold(f.Image) == ""
}

const maxLabelFilters = 32

// closedDimensions have a fixed set of values, so another is a mistake rather than a miss.
var closedDimensions = map[Dimension][]string{
	ByStatus:          {"success", "failed", "running", "pending", "cancelled"},
	ByEnvironmentType: {"production", "staging"},
	ByFlag:            {"problem", "paused", "unclassified", "unmapped"},
}

// Check refuses a filter that cannot be meant.
func (f *Filter) Check() error {
	if len(f.Label) > maxLabelFilters {
		return fleet.Errorf(fleet.Invalid, "A filter takes at most %d labels.", maxLabelFilters)
	}
	dimensions := f.Dimensions()
	for dimension, allowed := range closedDimensions {
		for _, value := range *dimensions[dimension] {
			if fold(value) != "" && !slices.Contains(allowed, fold(value)) {
				return fleet.Errorf(fleet.Invalid, "%q is no %s. Use one of %s.", value, dimension, strings.Join(allowed, ", "))
			}
		}
	}
	return nil
}

func fold(s string) string { return strings.ToLower(strings.TrimSpace(s)) }

// matcher is a filter compiled against the dictionary. Each group of alternatives has one bit, from 1 up.
type matcher struct {
	scope     fleet.Scope
	words     []string
	image     string
	wanted    uint64
	satisfies []uint8 // for each term, the bit of the group that it satisfies, or 0
	groupOf   []uint8 // for each term, the bit of the group that it is an alternative in, or 0
}

func (x *Index) compile(scope fleet.Scope, f *Filter) *matcher {
	m := &matcher{scope: scope, words: strings.Fields(fold(f.Search)), image: fold(f.Image)}
	chosen := map[termKey]map[string]bool{}
	for dimension, values := range f.Dimensions() {
		for _, value := range *values {
			if value = fold(value); value == "" {
				continue
			}
			group := groupKey(dimension, value)
			if chosen[group] == nil {
				chosen[group] = map[string]bool{}
			}
			chosen[group][value] = true
		}
	}
	if len(chosen) == 0 {
		return m
	}
	m.satisfies, m.groupOf = make([]uint8, len(x.terms.terms)), make([]uint8, len(x.terms.terms))
	var bit uint8
	for group, values := range chosen {
		bit++
		m.wanted |= 1 << bit
		anyValue := values[group.value] // a label's bare key
		for _, term := range x.terms.groups[group] {
			if m.groupOf[term.id] = bit; anyValue || values[term.folded] {
				m.satisfies[term.id] = bit
			}
		}
	}
	return m
}

// takesAll reports whether no service is left out.
func (m *matcher) takesAll() bool {
	return m.wanted == 0 && len(m.words) == 0 && m.image == "" && m.scope.All()
}

func groupKey(dimension Dimension, value string) termKey {
	if dimension != ByLabel {
		return termKey{dimension: dimension}
	}
	key, _, _ := strings.Cut(value, "=")
	return termKey{dimension, key}
}

// unmet gives the groups that the entry does not satisfy.
func (m *matcher) unmet(e *entry) uint64 {
	unmet := m.wanted
	if unmet != 0 {
		for _, id := range e.terms {
			unmet &^= 1 << (m.satisfies[id] & 63)
		}
	}
	return unmet
}

// admits applies all but the groups.
func (m *matcher) admits(e *entry) bool {
	for _, word := range m.words {
		if !strings.Contains(e.name, word) && !strings.Contains(e.repositories, word) {
			return false
		}
	}
	if m.image != "" && !slices.ContainsFunc(e.service.Images, func(image string) bool { return strings.Contains(strings.ToLower(image), m.image) }) {
		return false
	}
	return m.scope.Covers(e.service)
}

func (m *matcher) matches(e *entry) bool { return m.unmet(e) == 0 && m.admits(e) }
