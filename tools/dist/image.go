package main

import (
	"archive/tar"
	"encoding/pem"
	"fmt"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

const (
	serverImage     = "argosy"
	reconcilerImage = "argosy-reconciler"
	user            = 65532
)

func (r *release) image(name, arch string, program []byte) ([]byte, error) {
	env := []string{"PATH=/usr/local/bin:/usr/bin:/bin", "HOME=/home/argosy"}
	config := v1.Config{
		User: fmt.Sprintf("%d:%d", user, user), Entrypoint: []string{"/usr/local/bin/argosy"}, WorkingDir: "/tmp",
		Labels: map[string]string{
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
		config.Env = slices.Concat(env, []string{
			"XDG_CONFIG_HOME=/tmp/config", "XDG_CACHE_HOME=/tmp/cache", "XDG_DATA_HOME=/tmp/data", "KUBECACHEDIR=/tmp/cache/kube",
		})
		config.Cmd = []string{"reconcile"}
	} else {
		base.put("data", node{kind: tar.TypeDir, mode: 0o700, owner: user})
		config.Env = slices.Concat(env, []string{"ARGOSY_DATA_DIR=/data"})
		config.Cmd = []string{"serve", "--listen=:7420"}
		config.ExposedPorts = map[string]struct{}{"7420/tcp": {}}
	}
	addEssentials(base)
	top := tree{}
	top.add("usr/local/bin/argosy", 0o755, program)
	r.addLicenses(top, "usr/share/doc/argosy")
	image, err := r.assemble(arch, config, base, top)
	if err != nil {
		return nil, err
	}
	return r.archive(image, r.registry+"/"+name, arch)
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
