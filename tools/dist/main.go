// Command dist builds a release from the repository's root: archives, container images, the chart and
// checksums. The same commit, Go and Debian packages give the same bytes. `make dist` runs it.
package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	out          = "dist"
	allPlatforms = "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64"
	allImages    = serverImage + " " + reconcilerImage
)

func main() {
	log.SetFlags(0)
	version := flag.String("version", "", "the release's version (default: from Git's tags)")
	platforms := flag.String("platforms", allPlatforms, "the platforms to build for")
	images := flag.String("images", allImages, "the images to build for each Linux platform, or none")
	registry := flag.String("registry", "argosy.example", "what the images' names begin with")
	licenses := flag.String("licenses", "", "only write the list of licences to this `file`")
	flag.Parse()
	var err error
	if *licenses != "" {
		err = writeLicenseList(*licenses)
	} else {
		err = run(*version, *platforms, *images, *registry)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(version, platformList, imageList, registry string) error {
	platforms, err := choose("PLATFORMS", platformList, allPlatforms)
	if err != nil {
		return err
	}
	images, err := choose("IMAGES", imageList, allImages+" none")
	if err != nil {
		return err
	}
	r, err := newRelease(version, registry)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(out); err != nil {
		return err
	}
	if err := os.Mkdir(out, 0o755); err != nil {
		return err
	}
	var sums strings.Builder
	save := func(name string, content []byte) error {
		log.Printf("%s/%s (%.1f MB)", out, name, float64(len(content))/1e6)
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(content), name)
		return os.WriteFile(filepath.Join(out, name), content, 0o644)
	}
	for _, platform := range platforms {
		if err := r.build(platform, images, save); err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
	}
	chart, err := r.chart(os.DirFS("deploy/chart"))
	if err != nil {
		return err
	}
	if err := save("argosy-"+r.version+".tgz", chart); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), []byte(sums.String()), 0o644)
}

// choose splits a list at commas and spaces, and refuses a word that is not offered.
func choose(variable, list, offered string) ([]string, error) {
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(list, ",", " ")))
	for _, word := range words {
		if !slices.Contains(strings.Fields(offered), word) {
			return nil, fmt.Errorf("%s has %q; choose from: %s", variable, word, offered)
		}
	}
	slices.Sort(words)
	return slices.Compact(words), nil
}

// output runs a program with more variables, and gives what it printed.
func output(env []string, program string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	command := exec.Command(program, args...)
	command.Env, command.Stderr = append(os.Environ(), env...), &stderr
	printed, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w\n%s", program, args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return printed, nil
}
