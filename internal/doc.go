// Package internal has only the test of which package may import which.
package internal
