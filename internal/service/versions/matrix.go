// Package versions answers "what runs where?": applications as rows, environments as columns.
package versions

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"argosy.example/argosy/internal/fleet"
)

// Options shape the matrix.
type Options struct {
	GroupBy string `query:"groupBy" maxLength:"320" doc:"A label whose value names the application. Otherwise app.kubernetes.io/name, the ApplicationSet, or the repository and chart or path."`
	Differs bool   `query:"differs" doc:"Only applications whose production differs from their staging."`
	Offset  int    `query:"offset" minimum:"0"`
	Limit   int    `query:"limit" default:"100" minimum:"1" maximum:"10000"`
}

// VersionMatrix is a page of applications.
type VersionMatrix struct {
	Items        []VersionRow    `json:"items"`
	Total        int             `json:"total"`
	Environments []VersionColumn `json:"environments" doc:"Those of this page's rows, staging first."`
}

// VersionColumn is an environment.
type VersionColumn struct {
	ID        string `json:"id"`
	Namespace string `json:"namespace"`
	Cluster   string `json:"cluster"`
	Type      string `json:"type" enum:"PRODUCTION,STAGING"`
}

// VersionRow is one application, wherever it runs.
type VersionRow struct {
	Key       string        `json:"key"`
	Name      string        `json:"name"`
	GroupedBy string        `json:"groupedBy" enum:"label,applicationSet,source,name"`
	Differs   bool          `json:"differs"`
	Cells     []VersionCell `json:"cells" doc:"One for each service; an environment may have several."`
}

// VersionCell is what one service runs.
type VersionCell struct {
	Service         fleet.ServiceKey `json:"service"`
	EnvironmentID   string           `json:"environmentId"`
	Environment     string           `json:"environment"`
	Cluster         string           `json:"cluster"`
	EnvironmentType string           `json:"environmentType" enum:"PRODUCTION,STAGING"`
	Status          fleet.Status     `json:"status" enum:"success,failed,running,pending,cancelled"`
	Version         string           `json:"version" doc:"The main image's tag, else the revision."`
	Image           string           `json:"image,omitzero"`
	Revision        string           `json:"revision"`
	Differs         bool             `json:"differs" doc:"It is production, and no staging environment runs its version."`
	CompareURL      string           `json:"compareUrl,omitzero" doc:"The commits from here to staging."`
}

// Build lays services out. If they were picked by text in an image, cells show that image.
func Build(services []*fleet.Service, image string, options Options) VersionMatrix {
	grouper, members := newGrouper(strings.TrimSpace(options.GroupBy), services), map[application][]*fleet.Service{}
	for _, service := range services {
		app := grouper.applicationOf(service)
		members[app] = append(members[app], service)
	}
	var rows []VersionRow
	for app, services := range members {
		if row := buildRow(app, services, strings.ToLower(strings.TrimSpace(image))); row.Differs || !options.Differs {
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, func(a, b VersionRow) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Key, b.Key)) })
	start := min(options.Offset, len(rows))
	matrix := VersionMatrix{Items: rows[start:min(start+options.Limit, len(rows))], Total: len(rows)}
	for _, row := range matrix.Items {
		for _, cell := range row.Cells {
			matrix.Environments = append(matrix.Environments, cell.column())
		}
	}
	slices.SortFunc(matrix.Environments, compareColumns)
	matrix.Environments = slices.Compact(matrix.Environments)
	return matrix
}

func (c *VersionCell) column() VersionColumn {
	return VersionColumn{ID: c.EnvironmentID, Namespace: c.Environment, Cluster: c.Cluster, Type: c.EnvironmentType}
}

func compareColumns(a, b VersionColumn) int {
	return cmp.Or(cmp.Compare(b.Type, a.Type), cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.ID, b.ID))
}

func buildRow(app application, services []*fleet.Service, image string) VersionRow {
	row := VersionRow{Key: app.groupedBy + ":" + app.key, Name: app.name, GroupedBy: app.groupedBy}
	var staging *fleet.Service
	staged := map[string]bool{}
	for _, s := range services {
		cell := VersionCell{
			Service: s.ServiceKey, EnvironmentID: s.EnvironmentID, Environment: s.Environment, Cluster: s.Cluster,
			EnvironmentType: s.EnvironmentType, Status: s.Status, Revision: s.TargetVersion, Image: mainImage(s.Images, cmp.Or(image, app.name), image != ""),
		}
		// Before the first deployment, Argo CD lists only the images of hooks.
		if image == "" && s.TargetVersion == "" && s.Health == fleet.Missing {
			cell.Image = ""
		}
		cell.Version = cmp.Or(tagOf(cell.Image), cell.Revision)
		if row.Cells = append(row.Cells, cell); !s.Guarded() && cell.Version != "" {
			staging, staged[cell.Version] = cmp.Or(staging, s), true
		}
	}
	for i, s := range services {
		cell := &row.Cells[i]
		if cell.Differs = staging != nil && s.EnvironmentType == fleet.TypeProduction && !staged[cell.Version]; cell.Differs {
			row.Differs, cell.CompareURL = true, linkBetween(s, staging)
		}
	}
	slices.SortStableFunc(row.Cells, func(a, b VersionCell) int { return compareColumns(a.column(), b.column()) })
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
