package inspect_test

import (
	"net/http"
	"testing"

	"argosy.example/argosy/internal/argocd/sim"
)

// A gateway in front of Argo CD may pass on only some of its routes.
func TestWithoutOptionalEndpoints(t *testing.T) {
	without := func(t *testing.T, paths ...string) *rig {
		r := start(t, sim.Options{})
		r.argo.Populate()
		for _, path := range paths {
			r.argo.Inject(sim.Fault{Path: path, Status: http.StatusNotFound, Body: "404 page not found"})
		}
		r.connect(sim.Operator)
		return r
	}
	t.Run("single resources and events", func(t *testing.T) {
		r := without(t, "*/resource", "*/events", "*/metadata", "*/can-i/*", "*/settings", "*/applications/payments")
		r.expect("service get checkout", 0, "crash loop", "could not be read")
		r.expect("service get payments", 0, "Deployment/payments drifted", "-  replicas: 2")
		r.expect("manifest payments", 0, "kind: Deployment")
		r.expect("diff payments --exit-code", 1, "+  replicas: 1")
		r.expect("pods checkout", 0, "CrashLoopBackOff")
		r.expect("logs checkout --previous", 0, "cannot reach the database")
		r.expect("events checkout", 1, "404")
		r.expect("shell storefront", 1, "--container")
		r.expect("shell storefront -c app", 0, "Connected")
	})
	t.Run("the tree", func(t *testing.T) {
		r := without(t, "*/resource-tree")
		r.expect("service get payments", 0, "Deployment/payments drifted", "-  replicas: 2")
		r.expect("service get checkout -o json", 0, "\n  \"health\": ", "The resources could not be read")
		r.expect("diff payments", 0, "+  replicas: 1")
		r.expect("events payments", 0, "Application/payments", "own events")
		r.expect("pods checkout", 1, "404")
	})
}
