// Package versions answers "what runs where?": applications as rows, environments as columns.
package versions

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
)

// Query says which services are compared, and which are shown.
type Query struct {
	// All are compared with each other, so that a filter hides no difference. Shown is a part of them.
	All, Shown []*fleet.Service
	// Image is the text by which Shown were picked, if any. Cells then show that image.
	Image string
	// Staleness tells whether an instance is out of sight, and since when.
	Staleness func(instance string) (stale bool, seenAt time.Time)
	api.VersionOptions
}

// Build lays services out.
func Build(q *Query) api.VersionMatrix {
	shown := make(map[fleet.ServiceKey]bool, len(q.Shown))
	for _, s := range q.Shown {
		shown[s.ServiceKey] = true
	}
	var matrix api.VersionMatrix
	var rows []api.VersionRow
	for app, services := range group(strings.TrimSpace(q.GroupBy), q.All) {
		if !slices.ContainsFunc(services, func(s *fleet.Service) bool { return shown[s.ServiceKey] }) {
			continue
		}
		row := q.buildRow(app, services)
		narrow(&row, shown)
		matrix.Applications++
		if row.Compared {
			matrix.Compared++
		}
		if row.Differs || !q.Differs {
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, func(a, b api.VersionRow) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Key, b.Key)) })
	start := min(q.Offset, len(rows))
	matrix.Items, matrix.Total = rows[start:min(start+q.Limit, len(rows))], len(rows)
	for _, row := range matrix.Items {
		for _, cell := range row.Cells {
			matrix.Environments = append(matrix.Environments, cell.Column())
		}
	}
	slices.SortFunc(matrix.Environments, compareColumns)
	matrix.Environments = slices.Compact(matrix.Environments)
	return matrix
}

// narrow keeps the cells that are shown. If production is among them, only that part of it can differ.
func narrow(row *api.VersionRow, shown map[fleet.ServiceKey]bool) {
	row.Cells = slices.DeleteFunc(row.Cells, func(c api.VersionCell) bool { return !shown[c.Service] })
	if slices.ContainsFunc(row.Cells, func(c api.VersionCell) bool { return c.EnvironmentType == fleet.TypeProduction }) {
		row.Differs = slices.ContainsFunc(row.Cells, func(c api.VersionCell) bool { return c.Differs })
	}
}

func compareColumns(a, b api.VersionColumn) int {
	return cmp.Or(cmp.Compare(b.Type, a.Type), cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Namespace, b.Namespace),
		cmp.Compare(a.ID, b.ID))
}

func (q *Query) buildRow(app application, services []*fleet.Service) api.VersionRow {
	row := api.VersionRow{Key: app.groupedBy + ":" + app.key, Name: app.name, GroupedBy: app.groupedBy}
	artifacts := make([]artifact, len(services))
	wanted := q.wantedImage(services)
	var staging []int
	for i, s := range services {
		artifacts[i] = artifactOf(s, app.name, wanted)
		row.Cells = append(row.Cells, q.cellOf(s, &artifacts[i]))
		if !s.Guarded() && row.Cells[i].Version != "" && (wanted == "" || len(artifacts[i].own) > 0) {
			staging = append(staging, i)
		}
	}
	for i, s := range services {
		if s.EnvironmentType != fleet.TypeProduction || len(staging) == 0 {
			continue
		}
		here, cell := &artifacts[i], &row.Cells[i]
		cell.Differs = !slices.ContainsFunc(staging, func(j int) bool { return here.differenceFrom(&artifacts[j]) == "" })
		row.Compared = row.Compared || cell.Differs || !here.floats()
		if cell.Differs {
			row.Differs = true
			cell.Difference, cell.CompareURL = here.differenceFrom(&artifacts[staging[0]]), linkBetween(s, services[staging[0]])
		}
	}
	slices.SortStableFunc(row.Cells, func(a, b api.VersionCell) int { return compareColumns(a.Column(), b.Column()) })
	return row
}

// wantedImage gives the name of the image that the search found, so that its other versions are compared with it.
func (q *Query) wantedImage(services []*fleet.Service) string {
	text := fleet.Fold(q.Image)
	if text == "" {
		return ""
	}
	var names []string
	for _, s := range services {
		for _, reference := range s.Images {
			if strings.Contains(strings.ToLower(reference), text) {
				names = append(names, strings.ToLower(fleet.ParseImage(reference).Name))
			}
		}
	}
	names = slices.Compact(names)
	if len(names) == 1 && !strings.Contains(names[0], text) {
		return names[0]
	}
	return text
}

func (q *Query) cellOf(s *fleet.Service, runs *artifact) api.VersionCell {
	cell := api.VersionCell{
		Service: s.ServiceKey, EnvironmentID: s.EnvironmentID, Environment: s.Environment, Cluster: s.Cluster,
		EnvironmentType: s.EnvironmentType, Unclassified: s.Unclassified, Status: s.Status, Problem: s.Problem, Revision: s.TargetVersion,
		Version: runs.version(), GoingTo: runs.goingTo,
	}
	if len(runs.own) > 0 {
		cell.Image = runs.own[0].Reference
	}
	cell.Include(q.Staleness(s.Instance))
	return cell
}

func linkBetween(from, to *fleet.Service) string {
	for _, older := range from.Sources {
		for _, newer := range to.Sources {
			if link := older.LinkToChanges(newer.Revision); link != "" && older.RepositoryKey() == newer.RepositoryKey() {
				return link
			}
		}
	}
	return ""
}
