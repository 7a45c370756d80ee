// Package contract holds the tests of what Argosy assumes about Argo CD's HTTP API. They run
// against the simulator, or against a real server when these variables are set:
//
//	ARGOCD_CONTRACT_URL             the server, such as https://127.0.0.1:8080
//	ARGOCD_CONTRACT_NOBODY_TOKEN    a token with no rights
//	ARGOCD_CONTRACT_VIEWER_TOKEN    a token with only "applications, get"
//	ARGOCD_CONTRACT_OPERATOR_TOKEN  a token that may also sync, update, run actions, read logs, open a
//	                                shell and list clusters
//	ARGOCD_CONTRACT_INSECURE        "true" to accept a self-signed certificate
//	ARGOCD_CONTRACT_APP             optional: a synced, healthy application without auto-sync that
//	                                the suite may sync
//
// The server must have its terminal on, and applications like those of sim.Server.Populate, under
// the same names. Those are only read, or sent requests that Argo CD refuses. The tests that write
// use ARGOCD_CONTRACT_APP alone, and are skipped without it. They sync it to the revision that it
// already runs and put its policy back, so that only its history grows.
//
// The tests named TestIncident… also need Git and a cluster, and make their own applications. They take a real
// server from the variables that e2e/real/doc.go lists.
package contract
