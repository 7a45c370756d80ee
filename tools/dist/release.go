package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// release is what all the files of one release share.
type release struct {
	version, commit, registry string
	date                      time.Time // the commit's, so that a rebuild changes nothing
	license, notices          []byte
}

// A version must suit both Helm and an image's tag, which takes no plus sign.
var versionPattern = regexp.MustCompile(`^\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`)

func newRelease(version, registry string) (*release, error) {
	head, err := output(nil, "git", "log", "-1", "--no-show-signature", "--format=%H %ct")
	if err != nil {
		return nil, fmt.Errorf("a release is built from a Git checkout: %w", err)
	}
	commit, seconds, _ := strings.Cut(strings.TrimSpace(string(head)), " ")
	unix, err := strconv.ParseInt(seconds, 10, 64)
	if err != nil {
		return nil, err
	}
	if version == "" {
		described, err := output(nil, "git", "describe", "--tags", "--match=v[0-9]*", "--always", "--abbrev=8", "--dirty")
		if err != nil {
			return nil, err
		}
		version = string(described)
		if !strings.HasPrefix(version, "v") {
			version = "0.0.0-g" + version
		}
	}
	version = strings.TrimPrefix(strings.TrimSpace(version), "v")
	if !versionPattern.MatchString(version) {
		return nil, fmt.Errorf("%q is not a version; give one such as VERSION=1.2.0 or VERSION=1.2.0-rc.1", version)
	}
	r := &release{version: version, commit: commit, registry: strings.Trim(registry, "/ "), date: time.Unix(unix, 0).UTC()}
	if r.license, err = os.ReadFile("LICENSE"); err != nil {
		return nil, err
	}
	all, err := dependencies()
	r.notices = notices(all)
	return r, err
}

// target pins each setting that would let the build host change the program.
func target(platform string) []string {
	system, arch, _ := strings.Cut(platform, "/")
	return []string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + arch, "GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=-buildvcs=false"}
}

func (r *release) compile(platform string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "argosy-dist")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, "argosy")
	stamp := fmt.Sprintf("-s -w -X %[1]s.version=%[2]s -X %[1]s.commit=%[3]s -X %[1]s.date=%[4]s",
		"argosy.example/argosy/internal/lib/version", r.version, r.commit, r.date.Format(time.RFC3339))
	if _, err := output(target(platform), "go", "build", "-trimpath", "-ldflags", stamp, "-o", program, "./cmd/argosy"); err != nil {
		return nil, err
	}
	return os.ReadFile(program)
}

// build makes one platform's archive and images.
func (r *release) build(platform string, images []string, save func(name string, content []byte) error) error {
	program, err := r.compile(platform)
	if err != nil {
		return err
	}
	system, arch, _ := strings.Cut(platform, "/")
	suffix := "_" + r.version + "_" + system + "_" + arch
	files := tree{}
	files.add("argosy"+suffix+"/argosy", 0o755, program)
	r.addLicenses(files, "argosy"+suffix)
	archive, err := files.tar(r.date)
	if err != nil {
		return err
	}
	if err := save("argosy"+suffix+".tar.gz", compress(archive)); err != nil || system != "linux" {
		return err
	}
	for _, name := range strings.Fields(allImages) {
		if !slices.Contains(images, name) {
			continue
		}
		image, err := r.image(name, arch, program)
		if err != nil {
			return err
		}
		if err := save(name+suffix+".image.tar", image); err != nil {
			return err
		}
	}
	return nil
}

func (r *release) addLicenses(files tree, dir string) {
	files.add(dir+"/LICENSE", 0o644, r.license)
	files.add(dir+"/THIRD-PARTY-LICENSES.txt", 0o644, r.notices)
}

var (
	chartVersions = regexp.MustCompile(`(?m)^(version|appVersion): .*$`)
	chartRegistry = regexp.MustCompile(`(?m)^(  registry): .*$`)
)

// chart packages the chart so that it names this release's images.
func (r *release) chart(source fs.FS) ([]byte, error) {
	files := tree{}
	err := fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(source, name)
		switch name {
		case "Chart.yaml":
			content = chartVersions.ReplaceAll(content, []byte("$1: "+strconv.Quote(r.version)))
		case "values.yaml":
			content = chartRegistry.ReplaceAll(content, []byte("$1: "+strconv.Quote(r.registry)))
		}
		files.add("argosy/"+name, 0o644, content)
		return err
	})
	if err != nil {
		return nil, err
	}
	archive, err := files.tar(r.date)
	return compress(archive), err
}
