package api

import (
	"argosy.example/argosy/internal/fleet"
)

// VersionOptions shape the matrix.
type VersionOptions struct {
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
