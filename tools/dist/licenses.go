package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/licensecheck"
)

// dependency is someone else's code in the program or its console.
type dependency struct {
	kind, name, version string
	declared            string // npm's licence field
	text                []byte
}

func dependencies() ([]dependency, error) {
	modules, err := goModules()
	if err != nil {
		return nil, err
	}
	packages, err := npmPackages(".")
	return append(modules, packages...), err
}

// goModules gives the modules that are linked on any platform, and Go's own library.
func goModules() ([]dependency, error) {
	goEnv, err := output(nil, "go", "env", "GOVERSION", "GOROOT")
	if err != nil {
		return nil, err
	}
	lines := []string{"Go\t" + strings.Replace(strings.TrimSpace(string(goEnv)), "\n", "\t", 1)}
	for platform := range strings.FieldsSeq(allPlatforms) {
		listed, err := output(target(platform), "go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}\t{{.Version}}\t{{.Dir}}{{end}}{{end}}", "./cmd/argosy")
		if err != nil {
			return nil, err
		}
		lines = append(lines, strings.Split(strings.TrimSpace(string(listed)), "\n")...)
	}
	slices.Sort(lines)
	var modules []dependency
	for _, line := range slices.Compact(lines) {
		fields := strings.Split(line, "\t")
		text, err := licenseFiles(fields[2])
		if err == nil && text == nil && fields[0] == "Go" {
			text, err = licenseFiles(filepath.Dir(fields[2])) // where Homebrew keeps it
		}
		if err != nil {
			return nil, err
		} else if text == nil {
			return nil, fmt.Errorf("%s has no licence file in %s, so it cannot be shipped", fields[0], fields[2])
		}
		modules = append(modules, dependency{kind: "Go", name: fields[0], version: fields[1], text: text})
	}
	return modules, nil
}

// npmPackages gives the locked packages that are not only for development.
func npmPackages(root string) ([]dependency, error) {
	content, err := os.ReadFile(filepath.Join(root, "package-lock.json"))
	if err != nil {
		return nil, err
	}
	var lock struct {
		Packages map[string]struct {
			Version, License string
			Dev, DevOptional bool
		}
	}
	if err := json.Unmarshal(content, &lock); err != nil {
		return nil, fmt.Errorf("package-lock.json: %w", err)
	}
	var packages []dependency
	for _, dir := range slices.Sorted(maps.Keys(lock.Packages)) {
		locked := lock.Packages[dir]
		if dir == "" || locked.Dev || locked.DevOptional {
			continue
		}
		text, err := licenseFiles(filepath.Join(root, dir))
		if err != nil {
			return nil, fmt.Errorf("%w; run npm ci", err)
		}
		name := dir[strings.LastIndex(dir, "node_modules/")+len("node_modules/"):]
		packages = append(packages, dependency{kind: "npm", name: name, version: locked.Version, declared: locked.License, text: text})
	}
	return packages, nil
}

var licenseName = regexp.MustCompile(`(?i)^(sqlite-)?(licen[cs]e|copying|notice|patents)([-.].*)?$`)

func licenseFiles(dir string) ([]byte, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var all []byte
	for _, entry := range entries {
		if entry.IsDir() || !licenseName.MatchString(entry.Name()) || strings.HasSuffix(entry.Name(), ".go") {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		all = append(append(all, text...), '\n')
	}
	return all, nil
}

// notices gives every licence in full, to go with the program.
func notices(all []dependency) []byte {
	text := []byte("Argosy contains the software below.\n")
	for _, d := range all {
		text = fmt.Appendf(text, "\n%s\n%s\n\n%s", strings.Repeat("=", 80), strings.TrimSpace(d.name+" "+d.version+" "+d.declared), d.text)
	}
	return text
}

// license names the declared licence, else those whose text the files hold.
func (d *dependency) license() (string, error) {
	if d.declared != "" {
		return d.declared, nil
	}
	var names []string
	for _, match := range licensecheck.Scan(d.text).Match {
		if !match.IsURL {
			names = append(names, match.ID)
		}
	}
	if names == nil {
		return "", fmt.Errorf("cannot tell the licence of %s; read it before Argosy ships with it", d.name)
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", "), nil
}

func writeLicenseList(file string) error {
	all, err := dependencies()
	if err != nil {
		return err
	}
	page := []byte(`# Licences

Argosy is under the [Apache License 2.0](../LICENSE). The program and its console contain the software below;
` + "`make licenses` writes this list. Each archive and image has the versions and full texts in `THIRD-PARTY-LICENSES.txt`." + `
The reconciler's image also holds Debian packages, some under the GPL, with their terms in ` + "`/usr/share/doc`." + `

| Dependency | From | Licences in its files |
| --- | --- | --- |
`)
	for _, d := range all {
		license, err := d.license()
		if err != nil {
			return err
		}
		page = fmt.Appendf(page, "| `%s` | %s | %s |\n", d.name, d.kind, license)
	}
	return os.WriteFile(file, page, 0o644)
}
