//go:build linux || darwin

package store

import "syscall"

// FreeBytes tells the room left on SQLite's disk. PostgreSQL's is not known.
func (s *Store) FreeBytes() (free int64, known bool) {
	var disk syscall.Statfs_t
	if s.postgres || syscall.Statfs(s.dir, &disk) != nil || disk.Blocks == 0 {
		return 0, false
	}
	return int64(disk.Bavail * uint64(disk.Bsize)), true
}
