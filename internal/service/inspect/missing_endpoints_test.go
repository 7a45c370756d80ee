package inspect_test

import (
	"net/http"
	"testing"

	"argosy.example/argosy/internal/argocd/sim"
	"argosy.example/argosy/internal/service/servicetest"
)

// A gateway in front of Argo CD may pass on only some of its routes.
func TestWithoutOptionalEndpoints(t *testing.T) {
	without := func(t *testing.T, paths ...string) *servicetest.Rig {
		r := servicetest.Start(t, sim.Options{})
		r.Argo.Populate()
		for _, path := range paths {
			r.Argo.Inject(sim.Fault{Path: path, Status: http.StatusNotFound, Body: "404 page not found"})
		}
		r.Connect(sim.Operator)
		return r
	}
	t.Run("single resources and events", func(t *testing.T) {
		r := without(t, "*/resource", "*/events", "*/metadata", "*/can-i/*", "*/settings", "*/applications/payments")
		r.Expect("service get checkout", 0, "crash loop", "could not be read")
		r.Expect("service get payments", 0, "Deployment/payments drifted", "-  replicas: 2")
		r.Expect("manifest payments", 0, "kind: Deployment")
		r.Expect("diff payments --exit-code", 1, "+  replicas: 1")
		r.Expect("pods checkout", 0, "CrashLoopBackOff")
		r.Expect("logs checkout --previous", 0, "cannot reach the database")
		r.Expect("events checkout", 1, "404")
		r.Expect("shell storefront", 1, "--container")
		r.Expect("shell storefront -c app", 0, "Connected")
	})
	t.Run("the tree", func(t *testing.T) {
		r := without(t, "*/resource-tree")
		r.Expect("service get payments", 0, "Deployment/payments drifted", "-  replicas: 2")
		r.Expect("service get checkout -o json", 0, "\n  \"health\": ", "The resources could not be read")
		r.Expect("diff payments", 0, "+  replicas: 1")
		r.Expect("events payments", 0, "Application/payments", "own events")
		r.Expect("pods checkout", 1, "404")
	})
}
