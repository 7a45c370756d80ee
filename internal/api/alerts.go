package api

import (
	"argosy.example/argosy/internal/fleet"
)

// AlertCondition is something that a rule can watch for.
type AlertCondition struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	ForSeconds  int64  `json:"forSeconds" doc:"A sensible duration."`
	Recommended bool   `json:"recommended" doc:"It is in the sensible set."`
}

// AlertPreview is how often a rule would have fired in the last week, going by what Argosy recorded.
type AlertPreview struct {
	Known    bool `json:"known" doc:"False for a condition whose past is not recorded."`
	Alerts   int  `json:"alerts"`
	Subjects int  `json:"subjects" doc:"The services or instances that they were about."`
}

// RecommendedRules says where the sensible set applies, and who is told.
type RecommendedRules struct {
	Filter    fleet.Filter     `json:"filter" required:"false"`
	Receivers []fleet.Receiver `json:"receivers" required:"false" maxItems:"10"`
}
