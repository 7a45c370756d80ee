package main

import (
	"archive/tar"
	"crypto/sha256"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"strings"
	"time"

	"golang.org/x/crypto/x509roots/fallback/bundle"
)

const (
	serverImage     = "argosy"
	reconcilerImage = "argosy-reconciler"
	user            = 65532
	mediaType       = "application/vnd.oci.image."
)

type object = map[string]any

func (r *release) image(name, arch string, program []byte) ([]byte, error) {
	env := []string{"PATH=/usr/local/bin:/usr/bin:/bin", "HOME=/home/argosy"}
	config := object{
		"User": fmt.Sprintf("%d:%d", user, user), "Entrypoint": []string{"/usr/local/bin/argosy"}, "WorkingDir": "/tmp",
		"Labels": object{
			"org.opencontainers.image.title": name, "org.opencontainers.image.version": r.version,
			"org.opencontainers.image.revision": r.commit, "org.opencontainers.image.licenses": "Apache-2.0",
		},
	}
	base := tree{}
	if name == reconcilerImage {
		if err := addDebian(base, arch); err != nil {
			return nil, err
		}
		// Home may be read-only, so the tools that hooks run keep their files under /tmp.
		config["Env"] = append(env, "XDG_CONFIG_HOME=/tmp/config", "XDG_CACHE_HOME=/tmp/cache", "XDG_DATA_HOME=/tmp/data", "KUBECACHEDIR=/tmp/cache/kube")
		config["Cmd"] = []string{"reconcile"}
	} else {
		base.put("data", node{kind: tar.TypeDir, mode: 0o700, owner: user})
		config["Env"] = append(env, "ARGOSY_DATA_DIR=/data")
		config["Cmd"] = []string{"serve", "--listen=:7420"}
		config["ExposedPorts"] = object{"7420/tcp": object{}}
	}
	addEssentials(base)
	top := tree{}
	top.add("usr/local/bin/argosy", 0o755, program)
	r.addLicenses(top, "usr/share/doc/argosy")
	return r.layout(r.registry+"/"+name, arch, config, base, top)
}

// addEssentials adds a user, /tmp and Mozilla's root certificates; never the build host's, which may trust more.
func addEssentials(files tree) {
	files.add("etc/passwd", 0o644, fmt.Appendf(nil, "root:x:0:0::/root:/sbin/nologin\nargosy:x:%d:%d::/home/argosy:/bin/sh\n", user, user))
	files.add("etc/group", 0o644, fmt.Appendf(nil, "root:x:0:\nargosy:x:%d:\n", user))
	files.add("etc/nsswitch.conf", 0o644, []byte("passwd: files\ngroup: files\nhosts: files dns\n"))
	files.put("home/argosy", node{kind: tar.TypeDir, mode: 0o755, owner: user})
	files.put("tmp", node{kind: tar.TypeDir, mode: 0o1777})
	var roots []byte
	for root := range bundle.Roots() {
		if root.Constraint == nil { // PEM cannot say that a root is trusted only in part
			roots = append(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	files.add("etc/ssl/certs/ca-certificates.crt", 0o644, roots)
}

// layout writes an OCI image layout with Docker's manifest.json beside it, as `docker save` does, so that every tool reads it.
func (r *release) layout(repository, arch string, config object, layers ...tree) ([]byte, error) {
	files := tree{}
	blob := func(kind string, content []byte) (descriptor object, path string) {
		path = "blobs/" + strings.Replace(digest(content), ":", "/", 1)
		files.add(path, 0o644, content)
		return object{"mediaType": mediaType + kind, "digest": digest(content), "size": len(content)}, path
	}
	var descriptors []object
	var paths, diffIDs []string
	for _, layer := range layers {
		// With no date in it, a layer that did not change is not pulled again.
		plain, err := layer.tar(time.Unix(0, 0))
		if err != nil {
			return nil, err
		}
		descriptor, path := blob("layer.v1.tar+gzip", compress(plain))
		descriptors, paths, diffIDs = append(descriptors, descriptor), append(paths, path), append(diffIDs, digest(plain))
	}
	configDescriptor, configPath := blob("config.v1+json", encode(object{
		"created": r.date, "os": "linux", "architecture": arch, "config": config, "rootfs": object{"type": "layers", "diff_ids": diffIDs},
	}))
	manifest, _ := blob("manifest.v1+json", encode(object{
		"schemaVersion": 2, "mediaType": mediaType + "manifest.v1+json", "config": configDescriptor, "layers": descriptors,
	}))
	name := repository + ":" + r.version
	manifest["platform"] = object{"os": "linux", "architecture": arch}
	manifest["annotations"] = object{"io.containerd.image.name": name, "org.opencontainers.image.ref.name": r.version}
	files.add("index.json", 0o644, encode(object{"schemaVersion": 2, "mediaType": mediaType + "index.v1+json", "manifests": []object{manifest}}))
	files.add("oci-layout", 0o644, encode(object{"imageLayoutVersion": "1.0.0"}))
	files.add("manifest.json", 0o644, encode([]object{{"Config": configPath, "RepoTags": []string{name}, "Layers": paths}}))
	return files.tar(r.date)
}

func digest(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }

func encode(value any) []byte {
	encoded, _ := json.Marshal(value) // maps, text and numbers always encode
	return encoded
}
