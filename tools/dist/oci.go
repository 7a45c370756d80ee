package main

import (
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

func (r *release) assemble(arch string, config v1.Config, layers ...tree) (v1.Image, error) {
	image := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	image, err := mutate.ConfigFile(image, &v1.ConfigFile{
		Created: v1.Time{Time: r.date}, OS: "linux", Architecture: arch, Config: config, RootFS: v1.RootFS{Type: "layers"},
	})
	if err != nil {
		return nil, err
	}
	for _, files := range layers {
		// With no date in it, a layer that did not change is not pulled again.
		plain, err := files.tar(time.Unix(0, 0))
		if err != nil {
			return nil, err
		}
		packed := compress(plain)
		open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed)), nil }
		layer, err := tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer))
		if err != nil {
			return nil, err
		}
		image, err = mutate.Append(image, mutate.Addendum{Layer: layer, History: v1.History{Created: v1.Time{Time: r.date}}})
		if err != nil {
			return nil, err
		}
	}
	return image, nil
}

// archive packs an OCI image layout with Docker's manifest.json beside it, as `docker save` does, so that every tool reads it.
func (r *release) archive(image v1.Image, repository, arch string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "argosy-image")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	oci, err := layout.Write(dir, empty.Index)
	if err != nil {
		return nil, err
	}
	name := repository + ":" + r.version
	annotations := map[string]string{"io.containerd.image.name": name, "org.opencontainers.image.ref.name": r.version}
	err = oci.AppendImage(image, layout.WithPlatform(v1.Platform{OS: "linux", Architecture: arch}), layout.WithAnnotations(annotations))
	if err != nil {
		return nil, err
	}
	files, err := readTree(os.DirFS(dir))
	if err != nil {
		return nil, err
	}
	docker, err := dockerManifest(image, name)
	if err != nil {
		return nil, err
	}
	files.add("manifest.json", 0o644, docker)
	return files.tar(r.date)
}

func dockerManifest(image v1.Image, name string) ([]byte, error) {
	manifest, err := image.Manifest()
	if err != nil {
		return nil, err
	}
	blob := func(d v1.Descriptor) string { return path.Join("blobs", d.Digest.Algorithm, d.Digest.Hex) }
	entry := tarball.Descriptor{Config: blob(manifest.Config), RepoTags: []string{name}}
	for _, layer := range manifest.Layers {
		entry.Layers = append(entry.Layers, blob(layer))
	}
	return json.Marshal(tarball.Manifest{entry})
}

func readTree(source fs.FS) (tree, error) {
	files := tree{}
	err := fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(source, name)
		files.add(name, 0o644, content)
		return err
	})
	return files, err
}
