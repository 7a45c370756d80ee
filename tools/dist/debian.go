package main

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"path"
	"regexp"
	"strings"
)

// addDebian unpacks a shell, Git, OpenSSH and their libraries. No package's script runs, so any host can do it for any architecture.
func addDebian(files tree, arch string) error {
	listed, err := output(nil, "scripts/debian-packages", arch)
	if err != nil {
		return err
	}
	for file := range strings.SplitSeq(strings.TrimSpace(string(listed)), "\n") {
		content, err := output(nil, "dpkg-deb", "--fsys-tarfile", file)
		if err != nil {
			return err
		}
		if err := unpack(files, content); err != nil {
			return err
		}
		control, err := output(nil, "dpkg-deb", "--field", file)
		if err != nil {
			return err
		}
		// Vulnerability scanners look here in an image that has no dpkg.
		name, _, _ := strings.Cut(path.Base(file), "_")
		files.add("var/lib/dpkg/status.d/"+name, 0o644, control)
	}
	// The packages' scripts would make these.
	for name, target := range map[string]string{
		"usr/bin/awk": "mawk", "usr/bin/which": "which.debianutils", "usr/lib/ssl/cert.pem": "/etc/ssl/certs/ca-certificates.crt",
	} {
		files.put(name, node{kind: tar.TypeSymlink, mode: 0o777, link: target})
	}
	return nil
}

var manuals = regexp.MustCompile(`^usr/share/(doc/[^/]+/|(man|info|locale|lintian|gitweb|perl5)/)`)

// unpack leaves out manuals but not licences, and drops the set-user-id and set-group-id bits.
func unpack(files tree, archive []byte) error {
	reader := tar.NewReader(bytes.NewReader(archive))
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		name := path.Clean(header.Name)
		if name == "." || (manuals.MatchString(name) && path.Base(name) != "copyright") {
			continue
		}
		n := node{kind: header.Typeflag, mode: header.Mode &^ 0o6000, link: header.Linkname}
		if n.kind == tar.TypeLink {
			n.link = path.Clean(n.link)
		}
		if n.content, err = io.ReadAll(reader); err != nil {
			return err
		}
		files.put(name, n)
	}
}
