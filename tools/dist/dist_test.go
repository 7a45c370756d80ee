package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

var sample = &release{version: "1.2.3", commit: "abc", registry: "registry.example/ops", date: time.Unix(1e9, 0).UTC(), license: []byte("ours"), notices: []byte("theirs")}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func digest(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }

func inflate(content []byte) []byte {
	return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(content)))))
}

func read(t *testing.T, archive []byte) tree {
	t.Helper()
	files := tree{}
	if err := unpack(files, archive); err != nil {
		t.Fatal(err)
	}
	return files
}

func TestTheImageIsWholeAndTheSameTwice(t *testing.T) {
	image := must(sample.image(serverImage, "arm64", []byte("program")))
	if !bytes.Equal(image, must(sample.image(serverImage, "arm64", []byte("program")))) {
		t.Error("a second build differs")
	}
	files := read(t, image)
	decode := func(content []byte, into any) {
		if err := json.Unmarshal(content, into); err != nil {
			t.Fatal(err)
		}
	}
	type descriptor struct {
		Digest string
		Size   int
	}
	blob := func(d descriptor) []byte {
		content := files["blobs/sha256/"+strings.TrimPrefix(d.Digest, "sha256:")].content
		if digest(content) != d.Digest || len(content) != d.Size {
			t.Fatalf("no blob matches %+v", d)
		}
		return content
	}
	var index struct{ Manifests []descriptor }
	var manifest struct {
		Config descriptor
		Layers []descriptor
	}
	var config struct {
		Architecture string
		Config       struct {
			User       string
			Entrypoint []string
		}
		RootFS struct {
			DiffIDs []string `json:"diff_ids"`
		}
	}
	var docker []struct{ RepoTags, Layers []string }
	decode(files["index.json"].content, &index)
	decode(blob(index.Manifests[0]), &manifest)
	decode(blob(manifest.Config), &config)
	decode(files["manifest.json"].content, &docker)
	root := tree{}
	for i, layer := range manifest.Layers {
		plain := inflate(blob(layer))
		if digest(plain) != config.RootFS.DiffIDs[i] || digest(files[docker[0].Layers[i]].content) != layer.Digest {
			t.Errorf("layer %d is not the one that is named", i)
		}
		maps.Copy(root, read(t, plain))
	}
	if config.Architecture != "arm64" || config.Config.User != "65532:65532" || docker[0].RepoTags[0] != "registry.example/ops/argosy:1.2.3" {
		t.Errorf("got %+v, %+v", config, docker)
	}
	if program := root[config.Config.Entrypoint[0][1:]]; string(program.content) != "program" || program.mode != 0o755 || root["tmp"].mode != 0o1777 {
		t.Errorf("got %+v, and /tmp %+v", program, root["tmp"])
	}
	if !x509.NewCertPool().AppendCertsFromPEM(root["etc/ssl/certs/ca-certificates.crt"].content) {
		t.Error("it has no root certificate")
	}
}

func TestPackagesLoseManualsAndPrivilegesButNotLicences(t *testing.T) {
	deb := tree{}
	for _, name := range []string{"usr/share/doc/git/copyright", "usr/share/doc/git/README", "usr/share/man/man1/git.1", "usr/bin/su"} {
		deb.add(name, 0o4755, []byte("x"))
	}
	deb.put("usr/bin/a", node{kind: tar.TypeLink, link: "./usr/bin/su"})
	files := read(t, must(deb.tar(sample.date)))
	maps.DeleteFunc(files, func(_ string, n node) bool { return n.kind == tar.TypeDir })
	names := strings.Join(slices.Sorted(maps.Keys(files)), " ")
	if names != "usr/bin/a usr/bin/su usr/share/doc/git/copyright" || files["usr/bin/su"].mode != 0o755 || files["usr/bin/a"].link != "usr/bin/su" {
		t.Errorf("got %+v", files)
	}
}

func TestThePackagedChartNamesTheRelease(t *testing.T) {
	files := read(t, inflate(must(sample.chart(os.DirFS("../../deploy/chart")))))
	for name, want := range map[string]string{"Chart.yaml": "\nversion: \"1.2.3\"\nappVersion: \"1.2.3\"\n", "values.yaml": `registry: "registry.example/ops"`, "templates/_helpers.tpl": "define"} {
		if got := string(files["argosy/"+name].content); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", name, want, got)
		}
	}
}

func TestListsAreReadAsTyped(t *testing.T) {
	if got := must(choose("PLATFORMS", " Linux/arm64,linux/amd64 linux/arm64", allPlatforms)); strings.Join(got, " ") != "linux/amd64 linux/arm64" {
		t.Errorf("got %q", got)
	}
	if _, err := choose("PLATFORMS", "linux", allPlatforms); err == nil || !strings.Contains(err.Error(), "linux/amd64") {
		t.Errorf("got %v", err)
	}
}

func TestALicenceIsNamedOrRefused(t *testing.T) {
	if got := must((&dependency{text: must(os.ReadFile("../../LICENSE"))}).license()); got != "Apache-2.0" {
		t.Errorf("got %s", got)
	}
	if _, err := (&dependency{name: "x", text: []byte("All rights reserved.")}).license(); err == nil {
		t.Error("an unknown licence was accepted")
	}
}
