// Package build tells which build of Argosy is running.
package build

import "runtime/debug"

// version is set by the linker for releases.
var version string

// Version is the release, else the module's version, else "dev".
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
