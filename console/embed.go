// Package console holds the built web console, so that a release is one file.
package console

import (
	"embed"
	"io/fs"
)

// The folder always holds its .gitignore, so the package compiles where Node has never run.
//
//go:embed all:dist
var dist embed.FS

// Assets gives the console's files, with index.html at the root. It reports false when the
// binary was built without them.
func Assets() (fs.FS, bool) {
	files, err := fs.Sub(dist, "dist/app")
	if err != nil {
		return nil, false
	}
	if _, err := fs.Stat(files, "index.html"); err != nil {
		return nil, false
	}
	return files, true
}
