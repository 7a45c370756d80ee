// Package planned holds the keys of Hyve's providers that Argosy does not have yet, so that their
// definitions get one clear message, and no warning for each key.
package planned

import (
	"argosy.example/argosy/internal/infra/provider"
	"argosy.example/argosy/internal/infra/spec"
)

// The providers.
var (
	GKE  = driver[gkeFields]("gcp")
	AKS  = driver[aksFields]("azure", spec.Output{Variable: "HYVE_RESOURCE_GROUP_NAME", Field: "azureResourceGroup"})
	Civo = driver[civoFields]("civo")
)

type gkeFields struct {
	Project   string `key:"gcpProject"`
	ProjectID string `key:"gcpProjectId"`
}

type aksFields struct {
	Subscription   string `key:"azureSubscription"`
	SubscriptionID string `key:"azureSubscriptionId"`
	ResourceGroup  string `key:"azureResourceGroup"`
}

type civoFields struct {
	Organization string `key:"civoOrganization"`
	OrgID        string `key:"civoOrgId"`
}

func driver[Fields any](name string, outputs ...spec.Output) provider.Driver {
	return provider.Driver{Provider: spec.Provider{Name: name, Planned: true, Fields: func() any { return new(Fields) }, Outputs: outputs}}
}
