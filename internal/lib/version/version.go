// Package version tells which build of Argosy is running.
package version

import (
	"cmp"
	"runtime"
	"runtime/debug"
)

// The linker sets these for releases.
var version, commit, date string

// Info describes a build. Commit and Date, which is the commit's, are empty when it was made outside Git.
type Info struct {
	Version  string `json:"version"`
	Commit   string `json:"commit"`
	Date     string `json:"date"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

// Describe gives what the linker was told, else what Go recorded.
func Describe() Info {
	info := Info{Version: version, Commit: commit, Date: date, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if recorded, ok := debug.ReadBuildInfo(); ok {
		if recorded.Main.Version != "(devel)" {
			info.Version = cmp.Or(info.Version, recorded.Main.Version)
		}
		for _, setting := range recorded.Settings {
			switch setting.Key {
			case "vcs.revision":
				info.Commit = cmp.Or(info.Commit, setting.Value)
			case "vcs.time":
				info.Date = cmp.Or(info.Date, setting.Value)
			}
		}
	}
	info.Version = cmp.Or(info.Version, "dev")
	return info
}

// Version is the release, else the module's version, else "dev".
func Version() string { return Describe().Version }
