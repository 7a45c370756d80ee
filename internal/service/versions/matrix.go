// Package versions answers "what runs where?": applications as rows, environments as columns.
package versions

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
)

// Build lays services out. If they were picked by text in an image, cells show that image.
func Build(services []*fleet.Service, image string, options api.VersionOptions) api.VersionMatrix {
	grouper, members := newGrouper(strings.TrimSpace(options.GroupBy), services), map[application][]*fleet.Service{}
	for _, service := range services {
		app := grouper.applicationOf(service)
		members[app] = append(members[app], service)
	}
	var rows []api.VersionRow
	for app, services := range members {
		if row := buildRow(app, services, strings.ToLower(strings.TrimSpace(image))); row.Differs || !options.Differs {
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, func(a, b api.VersionRow) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Key, b.Key)) })
	start := min(options.Offset, len(rows))
	matrix := api.VersionMatrix{Items: rows[start:min(start+options.Limit, len(rows))], Total: len(rows)}
	for _, row := range matrix.Items {
		for _, cell := range row.Cells {
			matrix.Environments = append(matrix.Environments, columnOf(&cell))
		}
	}
	slices.SortFunc(matrix.Environments, compareColumns)
	matrix.Environments = slices.Compact(matrix.Environments)
	return matrix
}

func columnOf(c *api.VersionCell) api.VersionColumn {
	return api.VersionColumn{ID: c.EnvironmentID, Namespace: c.Environment, Cluster: c.Cluster, Type: c.EnvironmentType}
}

func compareColumns(a, b api.VersionColumn) int {
	return cmp.Or(cmp.Compare(b.Type, a.Type), cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Namespace, b.Namespace),
		cmp.Compare(a.ID, b.ID))
}

func buildRow(app application, services []*fleet.Service, image string) api.VersionRow {
	row := api.VersionRow{Key: app.groupedBy + ":" + app.key, Name: app.name, GroupedBy: app.groupedBy}
	var staging *fleet.Service
	staged := map[string]bool{}
	for _, s := range services {
		cell := api.VersionCell{
			Service: s.ServiceKey, EnvironmentID: s.EnvironmentID, Environment: s.Environment, Cluster: s.Cluster,
			EnvironmentType: s.EnvironmentType, Status: s.Status, Revision: s.TargetVersion,
			Image: mainImage(s.Images, cmp.Or(image, app.name), image != ""),
		}
		// Before the first deployment, Argo CD lists only the images of hooks.
		if image == "" && s.TargetVersion == "" && s.Health == fleet.Missing {
			cell.Image = ""
		}
		cell.Version = cmp.Or(tagOf(cell.Image), cell.Revision)
		row.Cells = append(row.Cells, cell)
		if !s.Guarded() && cell.Version != "" {
			staging, staged[cell.Version] = cmp.Or(staging, s), true
		}
	}
	for i, s := range services {
		cell := &row.Cells[i]
		cell.Differs = staging != nil && s.EnvironmentType == fleet.TypeProduction && !staged[cell.Version]
		if cell.Differs {
			row.Differs, cell.CompareURL = true, linkBetween(s, staging)
		}
	}
	slices.SortStableFunc(row.Cells, func(a, b api.VersionCell) int { return compareColumns(columnOf(&a), columnOf(&b)) })
	return row
}

// mainImage picks the image that the text names. Among several that it does not, none is more the
// application than another.
func mainImage(images []string, text string, anywhere bool) string {
	for _, image := range images {
		name, _, _ := strings.Cut(path.Base(image), ":")
		if name == text || (anywhere && strings.Contains(strings.ToLower(image), text)) {
			return image
		}
	}
	if len(images) == 1 {
		return images[0]
	}
	return ""
}

// tagOf gives an image's tag or short digest, or "" where that says nothing of its version.
func tagOf(image string) string {
	image, digest, _ := strings.Cut(image, "@")
	if _, tag, _ := strings.Cut(path.Base(image), ":"); tag != "" && tag != "latest" {
		return tag
	}
	return digest[:min(len(digest), len("sha256:")+12)]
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
