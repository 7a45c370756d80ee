// Package faults tests real server processes, on Linux: it kills and pauses them, fills their disk,
// and crashes and stalls their database.
package faults
