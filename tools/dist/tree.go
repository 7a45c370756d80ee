package main

import (
	"archive/tar"
	"bytes"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/klauspost/compress/gzip"
)

// tree is a file system in memory, by paths with no leading slash.
type tree map[string]node

type node struct {
	kind    byte // a tar type flag
	mode    int64
	owner   int
	link    string
	content []byte
}

// put adds a node, and the folders above it.
func (t tree) put(name string, n node) {
	t[name] = n
	if _, ok := t[path.Dir(name)]; !ok && path.Dir(name) != "." {
		t.put(path.Dir(name), node{kind: tar.TypeDir, mode: 0o755})
	}
}

func (t tree) add(name string, mode int64, content []byte) {
	t.put(name, node{kind: tar.TypeReg, mode: mode, content: content})
}

// tar writes the nodes in a fixed order with one time. Hard links come last, after what they name.
func (t tree) tar(date time.Time) ([]byte, error) {
	var buffer bytes.Buffer
	writer := tar.NewWriter(&buffer)
	for _, hardLinks := range []bool{false, true} {
		for _, name := range slices.Sorted(maps.Keys(t)) {
			n := t[name]
			if (n.kind == tar.TypeLink) != hardLinks {
				continue
			}
			if n.kind == tar.TypeDir {
				name += "/"
			}
			header := &tar.Header{
				Name:     name,
				Typeflag: n.kind,
				Mode:     n.mode,
				Uid:      n.owner,
				Gid:      n.owner,
				Linkname: n.link,
				Size:     int64(len(n.content)),
				ModTime:  date,
			}
			if err := writer.WriteHeader(header); err != nil {
				return nil, err
			}
			if _, err := writer.Write(n.content); err != nil {
				return nil, err
			}
		}
	}
	err := writer.Close()
	return buffer.Bytes(), err
}

func compress(content []byte) []byte {
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	_, _ = writer.Write(content) // a buffer takes everything
	_ = writer.Close()
	return buffer.Bytes()
}
