// Package e2e tests the reconciler through the command line, on real Git repositories.
package e2e
