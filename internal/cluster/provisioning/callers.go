package provisioning

import (
	"context"
	"strings"

	"argosy.example/argosy/internal/fleet"
)

// ReportAs is Report for a caller. A cluster's class, and the address that maps a destination, decide
// whose grants reach its services; if the report changed them, it says what they now are.
func (tr *Tracker) ReportAs(ctx context.Context, caller fleet.Caller, name, id string, report fleet.ClusterReport) (placement string, err error) {
	// A report may reclassify its cluster.
	scope := caller.Scope(fleet.RightReport)
	if !coversCluster(scope, name, fleet.ClassStaging) || !coversCluster(scope, name, fleet.ClassProduction) {
		return "", fleet.Errorf(fleet.Forbidden, "%s may not report on the cluster %s. Ask an admin of Argosy for a token that may.",
			caller.Name, name)
	}
	before, _ := tr.index.Cluster(fleet.Everything, name) // the zero value stands for none
	err = tr.Report(ctx, name, id, report)
	after, _ := tr.index.Cluster(fleet.Everything, name)
	if after.Name != before.Name || after.Class != before.Class || after.Address != before.Address {
		placement = strings.TrimSpace(string(after.Class) + " " + after.Address)
	}
	return placement, err
}

// Timelines lists a cluster's, newest first. Hooks' output is left out for a caller who may not read logs.
func (tr *Tracker) Timelines(ctx context.Context, caller fleet.Caller, name string, limit int) ([]fleet.Timeline, error) {
	scope := caller.Scope(fleet.RightRead)
	cluster, err := tr.index.Cluster(scope, name)
	if err != nil {
		return nil, err
	}
	if !coversCluster(scope, name, cluster.Class) {
		return nil, fleet.Errorf(fleet.Forbidden, "A timeline concerns the whole cluster, and %s may see only part of it.", caller.Name)
	}
	timelines, err := tr.store.Timelines(ctx, name, limit)
	if coversCluster(caller.Scope(fleet.RightLogs), name, cluster.Class) {
		return timelines, err
	}
	for _, timeline := range timelines {
		for i := range timeline.Steps {
			step := &timeline.Steps[i]
			step.Output, step.Omitted = nil, step.Omitted+len(step.Output)
		}
	}
	return timelines, err
}

// coversCluster reports whether a scope holds all of a cluster, whatever comes to run on it.
func coversCluster(scope fleet.Scope, cluster string, class fleet.Class) bool {
	var service fleet.Service
	service.Cluster, service.Unclassified = cluster, class != fleet.ClassStaging
	return scope.Covers(&service)
}
