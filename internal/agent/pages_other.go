//go:build !linux

package agent

// ShedStartUp does nothing on this system.
func ShedStartUp() {}
