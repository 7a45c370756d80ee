//go:build !linux

package memory

// ShedStartUp does nothing on this system.
func ShedStartUp() {}
