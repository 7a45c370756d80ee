//go:build !linux && !darwin

package store

// FreeBytes is not known on this system.
func (s *Store) FreeBytes() (free int64, known bool) { return 0, false }
